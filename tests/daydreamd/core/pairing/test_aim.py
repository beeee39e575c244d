import os

import pytest

from tests.daydreamd.core.pairing.conftest import numbered, numbered_notes, numbers_in


@pytest.mark.parametrize("given", ["vault/subject3/note7.md", "subject3/note7.md", "./subject3/note7.md", "Note7"])
def test_a_note_is_found_by_either_path_or_by_name(night, given):
    pairs = numbered(night("--note", given, "--dry-run", n=8))
    assert [7 in pair for pair in pairs] == [True] * 8


def test_every_pair_has_the_note_after_one_scouting_call(night, provider, vault):
    provider.name((6, 9), (8, 11))
    night(n=1)
    provider.forget()
    provider.name((0, 1), (7, 10), (2, 7), (7, 4), (7, 9))
    pairs = numbered(night("--note", vault / "subject3/note7.md", n=6))
    assert (pairs[:4], [7 in pair for pair in pairs]) == ([(7, 10), (2, 7), (4, 7), (7, 9)], [True] * 6)
    assert (len(provider.prompts["gists"]), len(provider.prompts["scout"])) == (0, 1)
    assert "[chosen] Canned | Entry7" in provider.prompts["scout"][0]


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--note", "nowhere.md"], "is not one of the notes"),
        (["--note", "note1"], "Several notes are called note1"),
        (["--note", "subject3/note7.md", "--exclude", "note7.md"], "is left out"),
        (["--since", "lately"], "such as 36h, 7d or 2w"),
    ],
)
def test_an_aim_that_makes_no_sense_is_refused_before_any_call(night, provider, vault, flags, why):
    (vault / "note1.md").write_text("Another note that happens to have the same name. " * 3)
    result = night(*flags)
    assert (bool(result.status), why in result.err, provider.requests) == (True, True, [])


@pytest.mark.parametrize("since", ["7d", "36 hours", "2W", "2020-01-01"])
def test_since_puts_pairs_with_a_recent_note_first(night, provider, vault, since):
    for note in vault.rglob("*.md"):
        if note.stem != "note7":
            os.utime(note, (0, 1e9))
    provider.name((0, 1), (7, 10))
    assert numbered(night("--since", since))[:2] == [(7, 10), (0, 1)]
    assert provider.prompts["scout"][0].count(". [recent] ") == 1
    assert 7 in numbered(night("--since", since, "--pairing", "local", "--dry-run"))[0]


def test_a_question_reaches_the_scout_with_its_notes_and_goes_before_waiting_pairs(night, provider, tmp_path):
    big, provider.context = numbered_notes(tmp_path / "big", 80), 4096
    night(path=big, n=1)
    provider.name((70, 71))
    question = "What links Entry70 and Entry71?"
    assert numbered(night("--about", question, path=big, n=1)) == [(70, 71)]
    assert question in provider.prompts["scout"][-1]
    assert len(numbers_in(provider.prompts["scout"][-1])) < 40
