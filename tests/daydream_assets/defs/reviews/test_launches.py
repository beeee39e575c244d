"""Every launch takes its defaults from the settings file, and each asset has one file."""

import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest
import sqlalchemy
from ruamel.yaml import YAML

from daydream_assets.definitions import defs
from daydream_assets.defs.deployment.instance import register_sessions
from daydream_assets.demo.stories import answered
from tests.support.judge import Claude, unclear
from tests.support.launching import materialize, set_section, shown
from tests.support.team import read_jsonl

# What the Launchpad of `refresh` opens with.
PREFILLED = """
from dagster._core.snap.snap_to_yaml import default_values_yaml_from_type_snap
from daydream_assets.definitions import defs
job = defs.resolve_job_def("refresh")
types = job.get_job_snapshot().config_schema_snapshot
print(default_values_yaml_from_type_snap(types, types.get_config_snap(job.run_config_schema.config_type.key)))
"""


@pytest.fixture
def reviews(team, world):
    made = [answered(world.review(), *sides).merge() for sides in ([True], [True], [True, False])]
    team.github.publish()
    return made


def built(path):
    return {record["session_id"] for record in read_jsonl(path)}


def test_a_label_reaches_the_files_that_the_settings_name(team, reviews, instance, home):
    set_section(home, report={"out": "pages/mine.html"})
    materialize(instance, ["sync", "corpus", "export", "report"])
    before = (home / "pages/mine.html").read_text()
    team.label(reviews[0], "rejected")
    defs.resolve_job_def("refresh").execute_in_process(instance=instance)
    materialize(instance, ["export", "report"])
    assert built(home / "corpus/daydream.jsonl") == {reviews[1].session_id}
    assert shown(instance, "export")["path"] == str(home / "corpus/export")
    assert (home / "pages/mine.html").read_text() != before
    assert not (team.root / "data").exists()


@pytest.mark.parametrize(
    ("settings", "given", "kept"),
    [
        ({"label": ["contested"]}, {}, [2]),
        ({"label": ["contested"]}, {"label": []}, [0, 1]),
        ({"label": ["contested"]}, {"label": None}, [0, 1]),
        ({"label": ["contested"]}, {"include_all_labels": True}, [0, 1, 2]),
        ({"include_all_labels": True}, {"include_all_labels": False}, [0, 1]),
        ({"include_all_labels": True}, {"label": ["contested"]}, [2]),
    ],
)
def test_what_a_launch_gives_wins_even_if_it_is_the_built_in_default(reviews, instance, home, settings, given, kept):
    set_section(home, build={"out": "mine.jsonl", **settings})
    materialize(instance, ["sync", "corpus"], corpus=given)
    assert built(home / "mine.jsonl") == {reviews[n].session_id for n in kept}


def test_a_replay_takes_no_filter_from_the_settings(reviews, instance, home):
    materialize(instance, ["sync", "corpus"])
    set_section(home, build={"out": "again.jsonl", "label": ["contested"]})
    materialize(instance, ["corpus"], corpus={"from_lineage": shown(instance, "lineage")["path"]})
    assert (home / "again.jsonl").read_bytes() == (home / "corpus/daydream.jsonl").read_bytes()


@pytest.mark.parametrize("assets", [["corpus"], ["corpus", "lineage"]])
def test_one_matching_lineage_follows_a_build_and_outlasts_another(team, reviews, instance, home, assets):
    result = materialize(instance, ["sync", *assets])
    assert [event.asset_key.path for event in result.get_asset_materialization_events()].count(["lineage"]) == 1
    named = shown(instance, "lineage")["path"]
    assert (home / "corpus/lineage.json").read_bytes() == (home / named).read_bytes()
    materialize(instance, assets, corpus={"label": ["contested"], "out": str(home / "corpus/contested.jsonl")})
    assert team.run("corpus", "verify", home / "corpus").status == 0
    assert json.loads((home / named).read_text())["files"][0]["name"] == "daydream.jsonl"


@pytest.mark.parametrize(
    ("given", "asked"), [({}, 1), ({"judge": None}, 0), ({"judge": "none"}, 0), ({"judge": ""}, 0)]
)
def test_a_launch_can_turn_off_the_judge_of_the_settings(team, world, instance, home, given, asked):
    claude, _ = Claude(team.root / "bin"), unclear(world)
    team.github.publish()
    set_section(home, judge={"judge": "claude-cli", "judge_model": "haiku"})
    materialize(instance, ["sync"], resources={"judge": {"config": given}})
    assert len(claude.prompts) == asked


@pytest.mark.parametrize(("judge", "shows"), [({"judge": "anthropic"}, "anthropic"), ({}, "none")])
def test_the_launchpad_opens_with_the_settings(team, instance, home, judge, shows):
    set_section(home, judge=judge, build={"out": "mine.jsonl", "label": ["contested"], "stratify_by": "Stack"})
    config = YAML().load(subprocess.check_output([sys.executable, "-c", PREFILLED], text=True))
    corpus = config["ops"]["corpus"]["config"]
    assert (corpus["out"], corpus["label"], corpus["stratify_by"]) == (str(home / "mine.jsonl"), ["contested"], "stack")
    assert config["resources"]["judge"]["config"]["judge"] == shows


@pytest.mark.parametrize(
    ("section", "name", "option", "right", "mistyped"),
    [
        ("ops", "corpus", "label", ["contested"], ["contsted"]),
        ("ops", "corpus", "stratify_by", "stack", "stak"),
        ("ops", "export", "format", ["sft"], ["stf"]),
        ("ops", "export", "evidence", ["fix_landed"], ["fix_lnded"]),
        ("ops", "export", "split_by", "repository", "repositry"),
        ("ops", "evaluation", "split", "validation", "valdation"),
        ("resources", "night", "pairing", "local", "locl"),
    ],
)
def test_a_mistyped_word_is_refused_before_the_run(section, name, option, right, mistyped):
    job = defs.resolve_implicit_global_asset_job_def()
    dg.validate_run_config(job, {section: {name: {"config": {option: right}}}})
    with pytest.raises(dg.DagsterInvalidConfigError, match=f"{option}.* not in enum"):
        dg.validate_run_config(job, {section: {name: {"config": {option: mistyped}}}})


def test_a_chosen_word_reaches_the_lineage_as_text(reviews, instance, home):
    materialize(instance, ["sync", "corpus", "lineage"], corpus={"stratify_by": "stack"})
    assert json.loads(Path(shown(instance, "lineage")["path"]).read_text())["options"]["stratify_by"] == "stack"


def test_a_value_out_of_range_is_named(reviews, instance):
    result = materialize(instance, ["corpus"], check=False, corpus={"min_reward": 7.0})
    assert "config, min_reward: " in result.failure_data_for_node("corpus").error.message


def test_more_runs_than_sqlite_has_variables_are_registered(instance):
    def with_the_default_limit(db, *_):  # some builds of SQLite raise it
        db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)

    sqlalchemy.event.listen(instance.event_log_storage._engine, "checkout", with_the_default_limit)
    keys = [f"run-{n:05}" for n in range(33_000)]
    assert register_sessions(instance, type("Archive", (), {"session_ids": lambda: keys})) == keys
