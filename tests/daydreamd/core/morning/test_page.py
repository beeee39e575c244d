import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from daydreamd.core.morning.markup import as_displayed, escaped
from daydreamd.core.records import Marks
from daydreamd.core.state.ledger import Ledger
from tests.support.mornings import MORNING, connection, make_private, mark
from tests.support.vaults import Writer, write


def carried():
    return MORNING.read_text().partition("## Unread from earlier mornings")[2]


def test_only_unread_dreams_are_carried_and_a_tick_there_counts(night, dream, cli, vault):
    mark(1, "NO")
    mark(2, None, "Not sure.")
    dream(n=1)
    assert [connection(row) in carried() for row in night] == [False, False, True]
    mark(re.search(r"### (\d)", carried())[1], "KEEP")
    dream(n=1)
    assert connection(night[2]) not in carried()
    marked = [each for each in Ledger.of(vault, "openrouter").dreams() if each.marks != Marks()]
    assert [each.marks for each in marked] == [Marks((), ("Not sure.",)), Marks(("NO",)), Marks(("KEEP",))]
    assert marked[-1].connection == connection(night[2])


@pytest.mark.parametrize(("days", "is_carried"), [(7, True), (8, False)])
def test_they_are_carried_for_a_week(night, dream, home, days, is_carried):
    with closing(sqlite3.connect(home / "ledger.db")) as db, db:
        db.execute("UPDATE nights SET date = ?", [str(datetime.now().astimezone().date() - timedelta(days))])
    dream(n=1)
    assert (connection(night[0]) in carried()) == is_carried


def test_a_dream_is_not_carried_once_a_note_is_private(night, dream, vault):
    make_private(vault / night[0]["note_b"])
    dream(n=1)
    assert [connection(row) in carried() for row in night] == [False, True, True]


def test_an_anonymised_morning_has_no_title_even_in_a_carried_dream(dream, model, tmp_path):
    a, b = Writer().vault(2, subjects=2, planted=1)[0].values()
    notes = {"Kiln log.md": f"---\naliases: [Oven]\n---\n{a}", "wall-repair.md": f"# 墙面修补\n\n{b}"}
    titled = write(tmp_path / "titled", notes)
    model.amend(
        connection="“kiln LOG” and 在墙面修补里 agree", mechanism="As the oven and wall repair notes have proven."
    )
    for _ in range(2):
        dream("--anonymise", "--kind", "obsidian", "--note", "Kiln log", path=titled)
        assert not re.search(r"(?i)kiln|\boven|wall|墙", MORNING.read_text())
        assert "As the (redacted) and (redacted) notes have proven." in MORNING.read_text()


def test_the_dreams_come_before_the_bookkeeping(night):
    head, _, rest = MORNING.read_text().partition("## 1. ")
    assert re.match(r"note\d+ \+ note\d+\n", rest)
    assert ("Cost" in head, "Cost" in rest, "3 new dreams" in head) == (False, True, True)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("- On [[ideas/Broadcast|BB]], [[ideas/Trust]] and [it](http://a.test/b_(c))", "On BB, Trust and it"),
        ("**Bold** and _slanted_, a_b_c, 2 * 3", r"Bold and slanted, a_b_c, 2 \* 3"),
        (r"$f \geq 3$ in `max_age`", r"$f \geq 3$ in `max_age`"),
        (r"`$= dv.run()` `<img>` \[x] %% #tag", r"\`$= dv.run()\` \`&lt;img>\` \\\[x\] %\% \#tag"),
    ],
)
def test_a_quote_reads_as_it_displays_and_stays_text(typed, shown):
    assert escaped(as_displayed(typed)) == shown
