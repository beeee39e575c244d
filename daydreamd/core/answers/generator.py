"""Asking for a connection, and reading the reply."""

import re
from typing import Any

from pydantic import ValidationError

from daydreamd.common import prompts
from daydreamd.core.records import Answer, Outcome, Unit

ANSWER_SCHEMA = prompts.object_schema(**{name: {"type": "string"} for name in Answer.model_fields})
_NO_LINK = r"\b(?:no|not|cannot|\w+n['’]t)\b[\w ,-]{0,50}\b(?:connect\w*|link\w*|relat\w+|in common)|\bunrelated\b"
_DECLINED = re.compile(rf"\A\W*none\b|(?-i:\bNONE\b)|{_NO_LINK}", re.IGNORECASE)
_ONLY_DECLINED = re.compile(
    r"\W*(?:none|(?:there is )?no (?:\w+ )?connection(?: between [\w ]*notes)?)?\W*", re.IGNORECASE
)
_NOTE_LABEL = re.compile(
    r"(?:\b[Tt]he )?\b(?:(?:[Nn]ote|NOTE)[ _-]([AB])|[Nn]ote[_-]([ab]))\b|笔记 ?([AB])(?![a-zA-Z])"
)
_BOTH_LABELS = re.compile(r"\b[Nn]otes A (and|&) B\b")
_TITLE = re.compile(r"\s*#{1,6} +(.+)")


def generator_prompt(unit: Unit) -> str:
    reason = {"reason": unit.reason or "No reason was given."} if unit.is_dream else {}
    return prompts.fill(unit.prompt, note_a=unit.text_a, note_b=unit.text_b, **reason)


def read_answer(unit: Unit, reply: str) -> Outcome:
    """An answer is a survivor until a later gate says otherwise."""
    if not reply.strip():
        return Outcome(unit_id=unit.unit_id, status="refused")
    found = prompts.find_object(reply, "connection")
    if _declines(reply, found):
        return Outcome(unit_id=unit.unit_id, status="none")
    try:
        answer = Answer.model_validate(found)
    except ValidationError:
        return Outcome(unit_id=unit.unit_id, status="malformed")
    return Outcome(unit_id=unit.unit_id, status="survivor", answer=titled(answer, unit) if unit.is_dream else answer)


def _declines(reply: str, found: dict[str, Any] | None) -> bool:
    """A whole answer may say that two things are not connected, so it declines only by saying nothing else."""
    if not found:
        return '"connection":' not in reply and bool(_DECLINED.search(reply))
    connection = str(found["connection"] or "")
    return bool(_ONLY_DECLINED.fullmatch(connection) or (not found.get("mechanism") and _DECLINED.search(connection)))


def titled(answer: Answer, unit: Unit) -> Answer:
    """Nothing in a morning is labelled "Note A". Notes that use the phrase themselves, as on music, keep it."""
    if _NOTE_LABEL.search(f"{unit.text_a}\n{unit.text_b}"):
        return answer
    titles = {"a": _title(unit.text_a, "the first note"), "b": _title(unit.text_b, "the second note")}

    def retitled(text: str) -> str:
        text = _BOTH_LABELS.sub("Note A and Note B", text)
        text = _NOTE_LABEL.sub(lambda label: titles["".join(label.groups("")).lower()], text)
        return re.sub(r"(?:^|(?<=[.!?] ))the(?= (?:first|second) note)", "The", text)

    prose = ("connection", "mechanism", "testable_implication")
    return answer.model_copy(update={name: retitled(getattr(answer, name)) for name in prose})


def _title(text: str, otherwise: str) -> str:
    heading = _TITLE.match(text)
    return f"“{heading[1].strip()}”" if heading else otherwise
