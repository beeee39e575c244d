"""What a night is aimed at: one note, what was written lately, or a question."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.ingest.words import fold
from daydreamd.core.options import Dream, start_of
from daydreamd.core.pairing.terms import stems

_NOTES_ON_A_QUESTION = 20


@dataclass(frozen=True)
class Aim:
    """The sets hold ids."""

    note: frozenset[str] = frozenset()  # a long note is several documents
    recent: frozenset[str] = frozenset()
    question: str = ""
    on_question: frozenset[str] = frozenset()

    @property
    def is_set(self) -> bool:
        return bool(self.note or self.recent or self.question)

    @property
    def favoured(self) -> frozenset[str]:
        return self.recent | self.on_question

    def allows(self, a: Doc, b: Doc) -> bool:
        return not self.note or (a.id in self.note) != (b.id in self.note)


UNAIMED = Aim()


def aim_of(corpus: Corpus, options: Dream) -> Aim:
    start = start_of(options.since).timestamp() if options.since else math.inf
    question = " ".join((options.about or "").split())
    return Aim(
        note=frozenset(doc.id for doc in _note(corpus, options.note, options.path)) if options.note else frozenset(),
        recent=frozenset(doc.id for doc in corpus if doc.modified and doc.modified >= start),
        question=question,
        on_question=_on_question(corpus, question) if question else frozenset(),
    )


def _note(corpus: Corpus, given: str, root: Path) -> list[Doc]:
    """By its path from here or from the source's root, or else by its name, as in a wiki link."""
    from_here = os.path.relpath(Path(given).expanduser().resolve(), root.resolve())
    paths = [fold(Path(path).as_posix()) for path in (from_here, given)]
    for path in paths:
        if found := [doc for doc in corpus if path in (fold(doc.name), fold(doc.path or ""))]:
            return found
    if rule := next((rule for name, rule in corpus.skipped if fold(name) in paths), None):
        raise DaydreamError(f"The note {given} is left out of every night: it {rule}.")
    found = [doc for doc in corpus if paths[1] in _short_names(doc)]
    if len(files := sorted({doc.path or doc.name for doc in found})) > 1:
        raise DaydreamError(f"Several notes are called {given}: {', '.join(files[:5])}. Give the path of one.")
    if not found:
        raise DaydreamError(f"{given} is not one of the notes in {root}. --dry-run lists those that are left out.")
    return found


def _short_names(doc: Doc) -> tuple[str, ...]:
    path = PurePosixPath(fold(doc.path or doc.name))
    return path.name, path.stem, str(path).removesuffix(path.suffix)


def _on_question(docs: Sequence[Doc], question: str) -> frozenset[str]:
    """The notes with most of the question's rarer words, so that a large vault's scout is sure to see them."""
    asked = set(stems(question))
    shared = {doc.id: asked.intersection(stems(doc.shown)) for doc in docs}
    notes_with = Counter(stem for found in shared.values() for stem in found)
    scores = {id: math.fsum(math.log(len(docs) / notes_with[stem]) for stem in found) for id, found in shared.items()}
    return frozenset(id for id, score in Counter(scores).most_common(_NOTES_ON_A_QUESTION) if score)
