"""What one night was told to hold back stays held back."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.experiments import configure
from tests.support.vaults import Writer, write
from tests.support.yaml_text import to_yaml


def excluded(result):
    return sum(line.startswith("Excluded ") for line in result.err.splitlines())


@pytest.mark.parametrize("backend", ["openrouter", "fake"])
def test_it_holds_until_the_command_that_the_night_names_lifts_it(cli, dream, vault, model, backend):
    cli("dream", vault, "--backend", backend, "--n", 1, "--exclude", "subject0", "--exclude", "note1.md")
    dream(n=20)
    later = dream("--include", "subject0")
    assert not any(note.read_text()[:60] in str(model.asked) for note in vault.glob("subject0/*"))
    assert "8 notes, 4 excluded" in later.err
    assert cli(*shlex.split(later.err.partition("To let it in: daydreamd")[2].splitlines()[0])).status == 0
    assert "11 notes, 1 excluded" in dream().err
    assert cli("status", vault, "--json").rows[0]["coverage"]["held_back"] == 1


def test_lifting_one_that_was_never_given_lists_those_that_were(cli, dream, vault):
    dream("--exclude", "subject0")
    result = cli("unexclude", vault, "subject0", "subject")
    assert (result.status, "Its exclusions are 'subject0'." in result.err) == (1, True)
    assert excluded(dream("--dry-run")) == 3


def test_a_dry_run_records_none_and_one_that_matches_nothing_is_named_once(dream):
    dream("--dry-run", "--exclude", "subject0")
    assert "held back no note" in dream("--exclude", "typo").err
    later = dream()
    assert ("12 notes, 0 excluded" in later.err, "typo" in later.err) == (True, False)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("backend", ["openrouter", "fake"])
def test_it_goes_with_a_vault_even_if_it_holds_back_most_of_it(cli, dream, vault, tmp_path, move, backend):
    cli("dream", vault, "--backend", backend, "--n", 1, "--exclude", "subject[012]")
    move(vault, moved := tmp_path / "moved")
    assert ["3 notes, 9 excluded" in dream(path=moved).err for _ in range(2)] == [True, True]
    cli("unexclude", moved, "subject[012]")
    assert excluded(dream("--dry-run", path=moved)) == 0


@pytest.mark.parametrize("folder", ["..", "subject0"])
def test_it_holds_for_a_night_on_a_folder_above_or_inside(dream, vault, folder):
    dream("--exclude", "subject0/note0.md")
    assert "note0.md: matches " in dream("--dry-run", path=vault / folder).err


def test_one_that_a_config_gave_a_source_holds_without_that_config(cli, dream, tmp_path):
    other = write(tmp_path / "other", Writer(3).vault(4, subjects=2)[0])
    Path("night.yaml").write_text(to_yaml({"sources": [{"path": "other", "exclude": ["subject1"]}]}))
    dream("--config", "night.yaml")
    assert excluded(dream("--dry-run", path=other)) == 2
    cli("unexclude", other, "subject1")
    assert cli("status", "--json").rows[0]["coverage"]["held_back"] == 0


def test_it_holds_for_an_experiment_on_the_same_notes(cli, dream, vault):
    dream("--exclude", "subject0")
    config = configure(corpus={"kind": "markdown", "path": str(vault)}, arms={"B1": {"n": 2}})
    assert excluded(cli("run-all", config, "--dry-run")) == 3


def test_a_night_names_what_a_built_in_rule_left_out_and_the_way_in(dream, vault):
    write(vault, {"Insulin secretion.md": Writer(5).note(0), **{f"templates/{n}.md": "" for n in range(5)}})
    told = "name rule, 6: Insulin secretion.md, templates/0.md, templates/1.md, templates/2.md, templates/3.md and 1"
    assert f"{told} more. To read one, give --include GLOB." in dream("--exclude", "note1.md").err
