"""The scout of one night: the calls that it makes, and the pairs that it has to offer."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from math import ceil

from daydreamd.backends.base import tokens_in
from daydreamd.common.progress import Progress
from daydreamd.common.storage import digest
from daydreamd.common.threads import concurrently
from daydreamd.core.calls import Calls
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.pairing.aim import Aim
from daydreamd.core.pairing.pairs import Asked, Pair, distinct, linked, partners
from daydreamd.core.pairing.scout.gists import note_key
from daydreamd.core.pairing.scout.memory import ScoutMemory, Suggestion
from daydreamd.core.pairing.scout.mixes import mixes
from daydreamd.core.pairing.scout.models import fault
from daydreamd.core.pairing.scout.reading import TOKENS_A_PAIR, WORTH_A_LOOK, GistReading

MOST_GISTS = 300
_MOST_GISTS_FOR_ONE_NOTE = 1000  # each is weighed against one other, not against all
_MOST_CALLS = 8
_PAIRS_A_CALL = 20
_MOST_PAIRS_A_CALL = 60
_SURPLUS = 1.25  # some will be linked, or use one note too often


@dataclass(frozen=True)
class Scout:
    corpus: Corpus
    aim: Aim
    asked: Asked
    memory: ScoutMemory
    seed: int

    def pairs(self) -> list[Pair]:
        """All that it has named and that can still be asked, best first. Calls no model."""
        return self._open(sorted(self.memory.suggestions(), key=self._order))

    def readings(
        self, gists: Mapping[str, str], wanted: int, room: int, verdicts: Sequence[str] = ()
    ) -> list[GistReading]:
        """Tonight's calls. None, if enough good pairs are waiting and no note is new."""
        docs = [doc for doc in self._notes.values() if doc.id in gists]
        read = {self._notes[key].id: night for key, night in self.memory.last_read().items() if key in self._notes}
        earlier = [each for each in self.memory.suggestions() if each.night < self.memory.night]
        good = self._open(each for each in earlier if each.strength >= WORTH_A_LOOK)
        is_supplied = not self.aim.is_set and len(good) >= wanted and all(doc.id in read for doc in docs)
        if is_supplied or not self._can_pair(docs):
            return []
        size, calls, count = self._shape([gists[doc.id] for doc in docs], wanted, room)
        known = [*self.asked, *self._as_digests(earlier), *linked(self.corpus)]
        drawn = mixes(docs, read, self.aim, size, random.Random(f"{self.seed} {self.memory.night}"))
        return [
            GistReading(
                f"{self.memory.night + 1}.{call}", mix, gists, self._among(mix, known), verdicts, self.aim, count
            )
            for call, mix in enumerate(islice(drawn, calls), 1)
        ]

    def read(
        self, calls: Calls, model: str, readings: Sequence[GistReading], room: int, concurrency: int, progress: Progress
    ) -> list[str]:
        """Gives the faults of the calls that gave nothing."""
        if readings:
            self.memory.add_known(map(note_key, self.corpus))
        faults = concurrently("Scouting", partial(self._read, calls, model, room), readings, concurrency, progress)
        return list(filter(None, faults))

    def _read(self, calls: Calls, model: str, room: int, reading: GistReading) -> str | None:
        reply = calls.send(f"scout-{reading.name}", "scout", reading.request(model, room // 8))
        if (found := reading.found(reply.text)) is None:
            return fault(reply)
        suggestions = [
            Suggestion(*_keys(each.a, each.b), each.reason, each.strength, place, self._question, self.memory.night)
            for place, each in enumerate(found)
        ]
        self.memory.add(map(note_key, reading.docs), suggestions)
        return None

    def _shape(self, gists: Sequence[str], wanted: int, room: int) -> tuple[int, int, int]:
        """How many gists a call, how many calls, and how many pairs a call. A quarter of the room is the answer's."""
        fitting = max(2, int(room * 5 / 8 / (sum(map(tokens_in, gists)) / len(gists) + 3)))
        size = min(len(gists), fitting, _MOST_GISTS_FOR_ONE_NOTE if self.aim.note else MOST_GISTS)
        most = max(1, min(_MOST_PAIRS_A_CALL, room // 4 // TOKENS_A_PAIR - 2))
        calls = 1 if self.aim.note or size == len(gists) else ceil(wanted / min(_PAIRS_A_CALL, most, ceil(size / 4)))
        calls = min(calls, _MOST_CALLS)
        return size, calls, min(most, ceil(wanted * _SURPLUS / calls))

    def _can_pair(self, docs: Sequence[Doc]) -> bool:
        return len({doc.id in self.aim.note for doc in docs} if self.aim.note else docs) >= 2

    def _order(self, each: Suggestion) -> tuple[object, ...]:
        """What answers tonight's aim comes first. Of two as strong, the one that has waited longer does."""
        notes = {self._notes[key].id for key in (each.a, each.b) if key in self._notes}
        off_question = bool(self._question) and each.question != self._question
        return off_question, self.aim.recent.isdisjoint(notes), -each.strength, each.night, each.place, each

    def _open(self, suggestions: Iterable[Suggestion]) -> list[Pair]:
        """A suggestion lapses when either note is edited or withheld."""
        docs, places = list(self._notes.values()), {key: place for place, key in enumerate(self._notes)}
        barred = partners(docs, [*self.asked, *linked(self.corpus)])
        pairs: dict[tuple[int, int], Pair] = {}
        for each in suggestions:
            a, b = places.get(each.a), places.get(each.b)
            if a is not None and b is not None and b not in barred[a] and self._allows(docs[a], docs[b]):
                pairs.setdefault((a, b), Pair(docs[a], docs[b], each.strength, "scout", each.reason))
        return list(pairs.values())

    def _allows(self, a: Doc, b: Doc) -> bool:
        return a is not b and self.aim.allows(a, b) and not (self.corpus.across_groups and a.group == b.group)

    def _among(self, docs: Sequence[Doc], pairs: Asked) -> list[tuple[int, int]]:
        found = [(a, b) for a, others in enumerate(partners(docs, pairs)) for b in sorted(others) if a < b]
        return [(a, b) for a, b in found if self.aim.allows(docs[a], docs[b])]

    def _as_digests(self, suggestions: Iterable[Suggestion]) -> list[tuple[str, str]]:
        """Of those that answered tonight's question. One that is named again for a new question is a new finding."""
        waiting = self._open(each for each in suggestions if not self._question or each.question == self._question)
        return [(digest(pair.a.text), digest(pair.b.text)) for pair in waiting]

    @cached_property
    def _notes(self) -> dict[str, Doc]:
        """In the order of their keys, so that no file name has any effect."""
        return dict(sorted({note_key(doc): doc for doc in distinct(self.corpus, self.aim.note)}.items()))

    @property
    def _question(self) -> str:
        return self.aim.question and digest(self.aim.question)[:32]


def _keys(a: Doc, b: Doc) -> tuple[str, str]:
    first, second = sorted(map(note_key, (a, b)))
    return first, second
