import json
import re
from pathlib import Path

import pytest

from daydreamd.backends.base import tokens_in
from tests.daydreamd.core.pairing.conftest import numbered, numbered_notes, numbers_in, shown
from tests.support.providers import chat
from tests.support.yaml_text import to_yaml

MORNING = Path("morning.md")


def test_its_reason_reaches_the_generator_the_morning_and_the_json(night, provider):
    provider.name((0, 1), (6, 9), (7, 10), (8, 11), (6, 7))
    result = night(n=5)
    assert numbered(result)[:4] == [(0, 1), (6, 9), (7, 10), (8, 11)]
    assert [row["pairing"] for row in result.rows] == ["scout"] * 4 + ["local"]
    assert numbered(result)[4] in [(2, 3), (4, 5)]
    assert result.rows[0]["why"] == "Reason 0-1."
    assert any("Reason 0-1." in prompt for prompt in provider.prompts["generator"])
    assert "Reason 0-1." in MORNING.read_text()


def test_invented_linked_repeated_and_asked_pairs_are_dropped(night, provider, vault):
    with (vault / "subject2/note6.md").open("a") as note:
        note.write(" See [[note9]].")
    provider.name((0, 1))
    night(n=1)
    provider.name((1, 0), (7, 77), (7, 7), (6, 9), (7, 10), (10, 7))
    result = night()
    assert (numbered(result)[0], [row["pairing"] for row in result.rows]) == ((7, 10), ["scout", "local", "local"])
    line = shown(prompt := provider.prompts["scout"][-1])
    assert "{}+{}".format(*sorted([line[0], line[1]])) in prompt.split()


def test_pairs_that_do_not_fit_wait_for_the_next_night(night, provider):
    provider.name((6, 9), (7, 10), (8, 11), (6, 7))
    assert numbered(night(n=2)) == [(6, 9), (7, 10)]
    assert numbered(night("--dry-run", n=2)) == numbered(night(n=2)) == [(8, 11), (6, 7)]
    assert len(provider.prompts["scout"]) == 1


@pytest.mark.parametrize("change", ["none", "mark", "comment", "exclusion"])
def test_a_saved_reason_is_not_sent_once_a_note_that_the_scout_knew_is_held_back(night, provider, vault, change):
    provider.name((6, 9), (7, 10))
    night(n=1)
    third = vault / "subject1/note5.md"
    text = third.read_text()
    third.write_text({"mark": f"{text} #private", "comment": text.replace("Entry5", "%% Entry5 %%")}.get(change, text))
    provider.name()
    assert numbered(night(*["--exclude", "note5.md"] * (change == "exclusion"), n=1)) == [(7, 10)]
    assert ("Reason 7-10." in str(provider.prompts)) == (change == "none")
    assert "Reason 7-10." in MORNING.read_text()
    provider.name((8, 11))
    night(n=1)
    assert "Reason 8-11." in provider.prompts["generator"][-1]


@pytest.mark.parametrize("reply", ["Hm.", '{"pairs": [[1, 2], null]}', chat("{", "length"), (400, {}), (500, {})])
def test_a_failed_scout_leaves_the_night_to_the_local_ranking(night, provider, reply):
    provider.replies["scout"] = lambda prompt: reply
    result = night()
    assert (result.status, sorted(numbered(result))) == (0, [(0, 1), (2, 3), (4, 5)])
    assert "While scouting: " in MORNING.read_text()
    provider.name((6, 9))
    assert numbered(night())[0] == (6, 9)
    assert len(provider.prompts["gists"]) == 1


def test_a_night_that_dies_before_its_morning_pays_for_nothing_twice(night, provider, monkeypatch):
    def die(*arguments):
        raise OSError("killed")

    provider.name((6, 9))
    with monkeypatch.context() as patch:
        patch.setattr("daydreamd.core.night.write_morning", die)
        assert night().status == 1
    provider.forget()
    assert numbered(night())[0] == (6, 9)
    assert not any(provider.prompts.values())


def test_a_small_context_gets_fewer_gists_and_the_whole_vault_comes_round(night, provider, tmp_path):
    big, provider.context = numbered_notes(tmp_path / "big", 80), 4096
    provider.name()
    for _ in range(5):
        night(path=big, n=1)
    mixes = list(map(numbers_in, provider.prompts["scout"]))
    assert max(tokens_in(prompt) for role in ("gists", "scout") for prompt in provider.prompts[role]) < 3200
    assert all(len(mix) < 40 and len({number % 4 for number in mix}) == 4 for mix in mixes)
    assert set().union(*mixes) == set(range(80))
    (big / "note80.md").write_text(f"Entry80 {'A thought that came up only today. ' * 4}")
    night(path=big, n=1)
    assert 80 in numbers_in(provider.prompts["scout"][-1])


def test_it_sees_every_kind_of_verdict_until_a_note_is_withheld(night, provider, vault):
    provider.name((0, 1), (2, 3), (4, 5))
    ideas = [row["answer"]["connection"] for row in night().rows]
    head, *dreams = re.split(r"(?m)^(?=## \d)", MORNING.read_text())
    boxes = ["KEEP", "KNOWN", "NO"]
    ticked = [dream.replace(f"[ ] {box}", f"[x] {box}") for dream, box in zip(dreams, boxes, strict=True)]
    MORNING.write_text("".join([head, *ticked]))
    verdicts = [f"{box}: {idea}" for box, idea in zip(boxes, ideas, strict=True)]
    night(n=1)
    assert [verdict in provider.prompts["scout"][-1] for verdict in verdicts] == [True] * 3
    night("--exclude", "note2.md", n=1)
    assert [verdict in provider.prompts["scout"][-1] for verdict in verdicts] == [True, False, True]


@pytest.mark.parametrize("change", [lambda text: f"{text} #private", lambda text: text.replace("Entry7", "%%Entry7%%")])
def test_a_withheld_notes_gist_and_waiting_pairs_are_withheld(night, provider, vault, change):
    provider.name((6, 9), (7, 10))
    night(n=1)
    note = vault / "subject3/note7.md"
    note.write_text(change(note.read_text()))
    provider.forget()
    night()
    assert provider.prompts["scout"]
    assert not re.search("(?i)Entry7|Reason 7-10", json.dumps(provider.prompts))


def test_an_anonymised_run_shares_no_reason(night, provider, home):
    provider.name((0, 1))
    night("--anonymise")
    shared = "".join(file.read_text() for file in [MORNING, *(home / "runs").rglob("*")] if file.is_file())
    assert '"arm": "scout"' in shared
    assert not re.search("Reason 0-1|Both mention", shared)


def test_as_an_arm_it_chooses_alone_and_is_paid_from_the_runs_budget(cli, provider, vault):
    config = {"corpus": {"kind": "markdown", "path": str(vault), "anonymise": False}, "backend": "openrouter"}
    config |= {"models": {"cards": "small", "generator": "m", "critic": "m"}, "arms": {"scout": {"n": 5}}}
    Path("config.yaml").write_text(to_yaml(config | {"embedder": "none", "stats": {"n_perm": 9}}))
    assert "stands in for the scout" in cli("run-all", "config.yaml", "--dry-run").out
    assert provider.requests == []
    provider.name((0, 1), (2, 3))
    assert "Cost: $0.06" in cli("run-all", "config.yaml").out
    assert sorted(map(numbers_in, provider.prompts["generator"])) == [[0, 1], [2, 3]]
    assert provider.models["gists"] == "small"
