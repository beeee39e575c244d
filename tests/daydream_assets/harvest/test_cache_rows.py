import sqlite3
from contextlib import closing

import pytest

from daydream_assets.cache import CacheTable
from daydream_assets.demo.stories import answered


def spoil(team, file, table, key, value):
    with closing(sqlite3.connect(next(team.cache.rglob(f"{file}-*.db")))) as db, db:
        assert db.execute(f"UPDATE {table} SET value = ? WHERE key = ?", (value, key)).rowcount == 1


@pytest.mark.parametrize("value", [b"\xc1", None])
def test_only_the_damaged_row_is_made_again(team, world, github, value):
    first, _ = (answered(world.review(), True).merge() for _ in range(2))
    team.harvest()
    records = team.build()
    spoil(team, "evidence", "evidence", first.session_id, value)
    for table in ("bodies", "lines"):
        spoil(team, "records", table, first.session_id, value)
    github.pulls_read.clear()
    assert team.build() == records != {}
    assert (team.harvest()["errors"], github.pulls_read) == (0, [("acme/shop", 1)])


def test_a_row_of_another_shape_is_not_cached():
    with closing(sqlite3.connect(":memory:")) as db:
        CacheTable(db, "things", object).put({"old": "one", "new": 2})
        table = CacheTable(db, "things", int)
        assert (table.get("old"), table.all(), table.intact_keys()) == (None, {"new": 2}, {"new"})
