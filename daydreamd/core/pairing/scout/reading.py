"""One call to the scout: what it is shown, and the pairs in its reply."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from pydantic import BaseModel

from daydreamd.backends import Request
from daydreamd.backends.base import tokens_in
from daydreamd.common import prompts
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.pairing.aim import Aim
from daydreamd.core.pairing.scout.models import list_schema, listed, valid
from daydreamd.core.records import Line

TOKENS_A_PAIR = 130
STRONGEST = 5
WORTH_A_LOOK = 3
_LONGEST_REASON = 500
_REPLY = list_schema("pairs", a="integer", b="integer", reason="string", strength="integer")
_NOTHING = "(none)"
_ANY_NOTE = "Use no note in more than three pairs."
_ONE_NOTE = "Every pair must have exactly one note marked [chosen]: the owner asks what bears on it."
_RECENT = "Notes marked [recent] were written lately. Favour pairs that have one."
_QUESTION = "If the owner has a question tonight, it is below. Then name only pairs that would help to answer it."


class _ReplyItem(BaseModel):
    a: int
    b: int
    reason: Line
    strength: float = WORTH_A_LOOK


class ScoutedPair(NamedTuple):
    a: Doc
    b: Doc
    reason: str
    strength: int


@dataclass(frozen=True)
class GistReading:
    name: str  # differs between nights, so that a useless reply is not served from the cache again
    docs: Sequence[Doc]
    gists: Mapping[str, str]
    known: Sequence[tuple[int, int]]  # places in `docs`
    verdicts: Sequence[str]
    aim: Aim
    count: int

    def request(self, model: str, spare_tokens: int) -> Request:
        """The known pairs and the verdicts share `spare_tokens`."""
        rules = [_ONE_NOTE if self.aim.note else _ANY_NOTE, *[_RECENT] * bool(self.aim.recent), _QUESTION]
        known = (f"{a + 1}+{b + 1}" for a, b in self.known)
        prompt = prompts.fill(
            "scout",
            gists="\n".join(self._line(number, doc) for number, doc in enumerate(self.docs, 1)),
            known=" ".join(_within(known, spare_tokens // 4)) or _NOTHING,
            verdicts="\n".join(_within(self.verdicts, spare_tokens // 2)) or _NOTHING,
            rule=" ".join(rules),
            question=self.aim.question or _NOTHING,
            count=str(self.count),
            reading=self.name,
        )
        return Request(prompt, model, _REPLY, TOKENS_A_PAIR * (self.count + 2))

    def found(self, reply: str) -> list[ScoutedPair] | None:
        """Best first, less those with a number that it was not shown. None if the reply is nonsense."""
        docs, entries = dict(enumerate(self.docs, 1)), listed(reply, "pairs")
        found = [
            ScoutedPair(docs[each.a], docs[each.b], each.reason[:_LONGEST_REASON], _strength(each.strength))
            for each in valid(entries, _ReplyItem)
            if each.a in docs and each.b in docs
        ]
        return found if found or entries == [] else None

    def _line(self, number: int, doc: Doc) -> str:
        mark = "[chosen] " if doc.id in self.aim.note else "[recent] " if doc.id in self.aim.recent else ""
        return f"{number}. {mark}{self.gists[doc.id]}"


def _strength(given: float) -> int:
    return round(min(STRONGEST, max(1, given)))


def _within(texts: Iterable[str], tokens: int) -> Iterator[str]:
    texts = list(texts)
    return (text for text, used in zip(texts, accumulate(map(tokens_in, texts)), strict=True) if used <= tokens)
