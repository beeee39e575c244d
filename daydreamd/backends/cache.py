"""Answers already paid for."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from daydreamd.backends.base import Completion, Provider, Request
from daydreamd.common.storage import database, digest

ALIAS_TRUSTED_SECONDS = 24 * 3600
_CALLS = "CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, completion TEXT NOT NULL, whole INTEGER NOT NULL)"
_ALIASES = "CREATE TABLE IF NOT EXISTS aliases (name TEXT PRIMARY KEY, model_id TEXT NOT NULL, seen REAL NOT NULL)"


class SavedCall(NamedTuple):
    completion: Completion
    whole: bool


class CallCache:
    """An alias's answers count only while the model that gave them is known to be the one behind it."""

    def __init__(self, provider: Provider, file: Path) -> None:
        self._provider, self._calls, self._aliases = provider, file, file.with_suffix(".aliases.db")

    def recall(self, request: Request) -> SavedCall | None:
        query = "SELECT completion, whole FROM calls WHERE (key = ? AND whole) OR key = ? ORDER BY whole DESC"
        keys = [self._key(request, whole) for whole in (True, False)]
        with database(self._calls, _CALLS) as db:
            rows = db.execute(query, keys).fetchall()
        saved = (SavedCall(Completion(**json.loads(completion)), bool(whole)) for completion, whole in rows)
        return next((each for each in saved if self._is_current(request, each.completion)), None)

    def save(self, request: Request, saved: SavedCall) -> None:
        row = self._key(request, saved.whole), json.dumps(asdict(saved.completion), default=str), saved.whole
        with database(self._calls, _CALLS) as db:
            db.execute("REPLACE INTO calls VALUES (?, ?, ?)", row)
        if self._came_through_alias(request, saved.completion):
            with database(self._aliases, _ALIASES) as db:
                db.execute("REPLACE INTO aliases VALUES (?, ?, ?)", self._sighting(request, saved.completion))

    def _is_current(self, request: Request, completion: Completion) -> bool:
        if not self._came_through_alias(request, completion):
            return True
        name, _, now = sighting = self._sighting(request, completion)
        with database(self._aliases, _ALIASES) as db:
            db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", sighting)
            model_id, seen = db.execute("SELECT model_id, seen FROM aliases WHERE name = ?", [name]).fetchone()
        return bool(model_id == completion.model_id and now - seen < ALIAS_TRUSTED_SECONDS)

    def _came_through_alias(self, request: Request, completion: Completion) -> bool:
        """A refusal may come from a filter, and so says nothing of the model."""
        return bool(completion.text) and completion.model_id != self._provider.resolve(request.model)

    def _sighting(self, request: Request, completion: Completion) -> tuple[str, str, float]:
        return f"{self._provider.name} {self._provider.resolve(request.model)}", completion.model_id, time.time()

    def _key(self, request: Request, whole: bool) -> str:
        """A cut-off holds only for the room that it had."""
        schema = [json.dumps(request.schema, sort_keys=True)] if request.schema else []
        room = [] if whole else [str(request.room)]
        return digest(self._provider.name, self._provider.resolve(request.model), request.prompt, *schema, *room)
