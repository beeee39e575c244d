"""Asking for a connection, and checking the evidence for it."""

import re

from pydantic import ValidationError

from daydreamd.common import prompts
from daydreamd.core.ingest.words import words
from daydreamd.core.pairing.choice import GAP
from daydreamd.core.records import Answer, Outcome, Unit

_FEWEST_QUOTED_WORDS = 3
_DECLINED = re.compile(r"\A\W*none\b|(?-i:\bNONE\b)", re.IGNORECASE)


def generator_prompt(unit: Unit) -> str:
    return prompts.fill(unit.prompt, note_a=unit.text_a, note_b=unit.text_b)


def read_answer(unit: Unit, reply: str) -> Outcome:
    """An answer is a survivor until a later gate says otherwise."""
    if not reply.strip():
        return Outcome(unit_id=unit.unit_id, status="refused")
    found = prompts.find_object(reply, "connection")
    if (found and words(str(found["connection"])) == ["none"]) or (not found and _DECLINED.search(reply)):
        return Outcome(unit_id=unit.unit_id, status="none")
    try:
        return Outcome(unit_id=unit.unit_id, status="survivor", answer=Answer.model_validate(found))
    except ValidationError:
        return Outcome(unit_id=unit.unit_id, status="malformed")


def quotes_hold(unit: Unit, answer: Answer) -> bool:
    return _is_quoted(answer.quote_a, unit.text_a) and _is_quoted(answer.quote_b, unit.text_b)


def _is_quoted(quote: str, text: str) -> bool:
    """Word for word. Case, punctuation and markup may differ, as models tidy those."""
    quoted = words(quote)
    stretches = (f" {' '.join(words(stretch))} " for stretch in text.split(GAP))
    return len(quoted) >= _FEWEST_QUOTED_WORDS and any(f" {' '.join(quoted)} " in stretch for stretch in stretches)
