"""Gists: one line about each note, written once by a cheap model and kept by the note's text."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel

from daydreamd.backends import Request
from daydreamd.backends.base import tokens_in
from daydreamd.common import prompts
from daydreamd.common.progress import Progress
from daydreamd.common.redaction import redact_note
from daydreamd.common.storage import database, digest, home
from daydreamd.common.threads import concurrently
from daydreamd.core.calls import Calls
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.pairing.aim import Aim
from daydreamd.core.pairing.choice import GAP, MAX_CHARACTERS
from daydreamd.core.pairing.pairs import distinct
from daydreamd.core.pairing.scout.models import fault, list_schema, listed, valid
from daydreamd.core.records import Line

MOST_NOTES_A_NIGHT = 2000
MOST_TOKENS_A_CALL = 24_000
# Fewer each time that a note comes back without a gist, so that one which a model refuses ends up alone.
_NOTES_A_CALL = (20, 5, 1)
_TOKENS_A_GIST = 220
_LONGEST_PARTS = (80, 400, 240)  # in characters
_REPLY = list_schema("gists", note="integer", subject="string", claim="string", pattern="string")
_TABLE = """CREATE TABLE IF NOT EXISTS gists (
    note TEXT, writer TEXT, gist TEXT, attempts INTEGER NOT NULL, PRIMARY KEY (note, writer))"""


class _Gist(BaseModel):
    note: int
    subject: Line
    claim: Line
    pattern: str | None = None

    @property
    def line(self) -> str:
        parts = self.subject, self.claim, " ".join(redact_note(self.pattern or "").text.split())
        return " | ".join(part[:most] for part, most in zip(parts, _LONGEST_PARTS, strict=True) if part)


class Batch(NamedTuple):
    docs: list[Doc]
    request: Request


def note_key(doc: Doc) -> str:
    """Of all that a model is shown, so that nothing written about a note outlives a passage that is now hidden."""
    return digest(doc.shown)[:32]


@dataclass(frozen=True)
class Gists:
    """Any model's gist of a note will do, so that a vault pays once, unless `only_its_own`."""

    backend: str
    model: str
    only_its_own: bool = False

    def of(self, docs: Sequence[Doc]) -> dict[str, str]:
        """By id, for those of these notes that have one."""
        with self._database() as db:
            query = "SELECT note, gist FROM gists WHERE gist NOT NULL AND (writer = ? OR NOT ?) ORDER BY rowid"
            saved = dict(db.execute(query, [self._writer, self.only_its_own]))
        return {doc.id: gist for doc in docs if (gist := saved.get(note_key(doc)))}

    def batches(self, docs: Sequence[Doc], aim: Aim, room: int = MOST_TOKENS_A_CALL) -> list[Batch]:
        """The calls for the notes that have no gist: those aimed at first, then the newest."""
        known, attempts = self.of(docs), self._attempts(docs)
        missing = [doc for doc in distinct(docs, aim.note) if doc.id not in known]
        missing = [doc for doc in missing if attempts[doc.id] < len(_NOTES_A_CALL)]
        missing.sort(key=lambda doc: (attempts[doc.id], *_urgency(doc, aim)))
        return [
            self._batch(notes, attempt + 1, room)
            for attempt, alike in groupby(missing[:MOST_NOTES_A_NIGHT], lambda doc: attempts[doc.id])
            for notes in _packed(list(alike), _NOTES_A_CALL[attempt], min(room, MOST_TOKENS_A_CALL))
        ]

    def write(self, calls: Calls, batches: Sequence[Batch], concurrency: int, progress: Progress) -> list[str]:
        """Gives the faults of the calls that gave nothing."""
        return list(filter(None, concurrently("Gists", partial(self._write, calls), batches, concurrency, progress)))

    def _write(self, calls: Calls, batch: Batch) -> str | None:
        docs, request = batch
        reply = calls.send(f"gists-{note_key(docs[0])[:12]}", "gists", request)
        if reply.failure and (reply.failure.status == "unasked" or reply.failure.reason == "outage"):
            return fault(reply)  # no fault of these notes, so not an attempt
        lines = {gist.note: gist.line for gist in valid(listed(reply.text, "gists"), _Gist)}
        self._save({note_key(doc): lines.get(number) for number, doc in enumerate(docs, 1)})
        return None if lines.keys() & range(1, len(docs) + 1) else fault(reply)

    def _batch(self, docs: Sequence[Doc], attempt: int, room: int) -> Batch:
        docs = sorted(docs, key=note_key)
        texts = [_shortened(doc.shown, room) for doc in docs]
        tag = f"note-{digest(*texts)[:8]}"
        notes = "\n\n".join(f"Note {number}\n<{tag}>\n{text}\n</{tag}>" for number, text in enumerate(texts, 1))
        prompt = prompts.fill("gists", notes=notes, attempt=str(attempt))
        return Batch(docs, Request(prompt, self.model, _REPLY, _TOKENS_A_GIST * (len(docs) + 1)))

    def _attempts(self, docs: Sequence[Doc]) -> dict[str, int]:
        with self._database() as db:
            made = Counter(dict(db.execute("SELECT note, attempts FROM gists WHERE writer = ?", [self._writer])))
        return {doc.id: made[note_key(doc)] for doc in docs}

    def _save(self, lines: dict[str, str | None]) -> None:
        with self._database() as db:
            db.executemany(
                "INSERT INTO gists VALUES (?, ?, ?, 1) ON CONFLICT (note, writer) "
                "DO UPDATE SET gist = coalesce(gist, excluded.gist), attempts = attempts + 1",
                [(note, self._writer, line) for note, line in lines.items()],
            )

    @property
    def _writer(self) -> str:
        return f"{self.backend}:{self.model}"

    def _database(self) -> AbstractContextManager[sqlite3.Connection]:
        return database(home() / "cache" / ("gists-fake.db" if self.backend == "fake" else "gists.db"), _TABLE)


def _urgency(doc: Doc, aim: Aim) -> tuple[bool, bool, float, str]:
    return doc.id not in aim.note, doc.id not in aim.favoured, -(doc.modified or 0), note_key(doc)


def _packed(docs: Sequence[Doc], most: int, room: int) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    used = 0
    for doc in docs:
        size = tokens_in(_shortened(doc.shown, room)) + _TOKENS_A_GIST
        if batch and (len(batch) == most or used + size > room):
            yield batch
            batch, used = [], 0
        batch.append(doc)
        used += size
    yield batch


def _shortened(text: str, room: int) -> str:
    """A long note's opening and its end. In any script a character is at most about a token."""
    most = min(MAX_CHARACTERS, max(room - 2 * _TOKENS_A_GIST, 400))
    return text if len(text) <= most else f"{text[: most * 3 // 4]}\n{GAP}\n{text[-most // 4 :]}"
