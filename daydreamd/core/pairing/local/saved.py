"""The top of a ranking, kept so that notes which have not changed are not ranked again."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import islice

from daydreamd.common.storage import database, home
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.pairing.pairs import Pair

PAIRS_KEPT = 1000
_RANKINGS_KEPT = 16
_TABLE = "CREATE TABLE IF NOT EXISTS rankings (key TEXT PRIMARY KEY, pairs TEXT NOT NULL)"


def saved_or_ranked(key: str, corpus: Corpus, ranked: Callable[[], Iterator[Pair]]) -> Iterator[Pair]:
    """The same pairs as `ranked` gives. `key` stands for all that they depend on."""
    if (top := _load(key, corpus)) is None:
        rest = ranked()
        _save(key, top := list(islice(rest, PAIRS_KEPT)))
    else:
        rest = islice(ranked(), PAIRS_KEPT, None)
    yield from top
    if len(top) == PAIRS_KEPT:
        yield from rest


def _load(key: str, corpus: Corpus) -> list[Pair] | None:
    with _database() as db:
        row = db.execute("SELECT pairs FROM rankings WHERE key = ?", [key]).fetchone()
    docs = {doc.id: doc for doc in corpus}
    return [Pair(docs[a], docs[b], score, "local", why) for a, b, score, why in json.loads(row[0])] if row else None


def _save(key: str, pairs: list[Pair]) -> None:
    rows = [(pair.a.id, pair.b.id, pair.score, pair.reason) for pair in pairs]
    with _database() as db:
        db.execute("REPLACE INTO rankings VALUES (?, ?)", [key, json.dumps(rows)])
        db.execute("DELETE FROM rankings WHERE rowid <= (SELECT max(rowid) FROM rankings) - ?", [_RANKINGS_KEPT])


def _database() -> AbstractContextManager[sqlite3.Connection]:
    return database(home() / "cache" / "rankings.db", _TABLE)
