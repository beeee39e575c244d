"""`list`, `status` and `skill`."""

import shutil
from pathlib import Path

import pytest

from daydreamd.adapters import load_corpus
from tests.support.mornings import connection, make_private, mark
from tests.support.vaults import Writer, write
from tests.support.yaml_text import from_yaml

SKILL = Path(".claude/skills/daydreamd-vault/SKILL.md")


@pytest.fixture
def ticked(night):
    """Not yet reviewed."""
    mark(1, "KEEP", "Ask Inês. %% an aside %%")
    mark(2, "NO")
    return night


def test_list_finds_dreams_by_verdict_note_date_and_words(ticked, cli):
    def found(*flags):
        return [list(map(connection, ticked)).index(row["connection"]) for row in cli("list", "--json", *flags).rows]

    assert found() == found("--since", "7d") == [0, 1, 2]
    assert [found("--verdict", each) for each in ("KEEP", "no", "unread", "known")] == [[0], [1], [2], []]
    assert found("--note", ticked[1]["note_b"].upper()) == [1]
    assert found("--search", "INÊS canned") == [0]
    assert found("--since", "2999-01-01") == found("--until", "2001-01-01") == []
    assert f"KEEP  {ticked[0]['note_a']}" in cli("list").out
    assert "is not a time" in " ".join(cli("list", "--since", "soon").err.replace("│", "").split())


@pytest.mark.parametrize("command", ["list", "status", "skill"])
def test_a_vault_with_no_night_is_named(cli, vault, command):
    assert "No vault has had a night" in cli(command).err
    assert f"{vault} has had no night" in cli(command, vault).err


def test_status_has_coverage_spend_and_the_share_kept(ticked, cli, vault):
    (status,) = cli("status", "--json").rows
    assert status["coverage"] == {"notes": 12, "held_back": 0, "with_gist": 0, "paired": 6}
    assert (status["nights"], status["spent_usd"], status["usd_per_kept_dream"]) == (1, 0.06, 0.06)
    tally = {"dreams": 3, "reviewed": 2, "keep": 1, "known": 0, "no": 1, "share_kept": 0.5}
    assert status["by_pairing"] == {"local": tally}
    cli("dream", vault, "--backend", "fake", "--n", 5)
    _, canned = cli("status", vault, "--json").rows
    assert (canned["coverage"]["with_gist"], "scout" in canned["by_pairing"]) == (12, True)
    shutil.rmtree(vault)
    result = cli("status")
    assert ("50%" in result.out, "does not exist" in result.err) == (True, True)


def test_a_skill_has_the_verdicts_and_no_aside_and_is_no_note(ticked, cli, vault):
    cli("skill")
    _, front, body = SKILL.read_text().split("---\n")
    assert from_yaml(front)["name"] == SKILL.parent.name
    kept, rejected = body.split("## Rejected")
    assert [(connection(row) in kept, connection(row) in rejected) for row in ticked] == [(1, 0), (0, 1), (0, 0)]
    assert ("Ask Inês." in kept, "aside" in kept) == (True, False)
    cli("skill", "--out", vault / "SKILL.md")
    assert load_corpus("markdown", vault).skipped == [("SKILL.md", "was written by daydreamd")]


@pytest.mark.parametrize(
    "remarks", [["Ask Rui.", "Ask %% Rui %%."], ["Rui said %%"], ["Rui #private"], ["<!-- Rui -->"]]
)
def test_what_a_remark_hides_stays_hidden(night, cli, remarks):
    blank = Path("morning.md").read_text()
    for remark in remarks:
        Path("morning.md").write_text(blank)
        mark(1, "KEEP", remark)
        assert cli("skill").status == 0
    assert "Rui" not in SKILL.read_text()


@pytest.mark.parametrize("how", ["marked", "excluded by the last night"])
def test_a_dream_leaves_the_skill_with_its_note(ticked, cli, dream, vault, how):
    cli("skill")
    note = ticked[0]["note_a"]
    make_private(vault / note) if how == "marked" else dream("--exclude", note)
    assert "left out" in cli("skill").err
    assert connection(ticked[0]) not in SKILL.read_text()


def test_an_edited_skill_is_never_replaced(ticked, cli):
    cli("skill")
    SKILL.write_text(edited := SKILL.read_text().replace("Ask", "Call"))
    assert (cli("skill").status, SKILL.read_text()) == (1, edited)


def test_a_skill_needs_a_verdict_and_one_vault(night, cli, dream, tmp_path):
    assert "no verdict" in cli("skill").err
    dream(path=write(tmp_path / "other", Writer(1).vault(4, subjects=2, planted=1)[0]))
    assert "Give the path of one vault" in cli("skill").err
