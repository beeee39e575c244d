"""The asset graph, on real instances."""

import json
import shlex
import shutil

import dagster as dg
import pytest

from daydream_assets.archive import arrivals
from daydream_assets.definitions import defs
from daydream_assets.defs.reviews import sensor
from daydream_assets.defs.reviews.schedules import refresh_every_six_hours
from daydream_assets.defs.reviews.sensor import new_runs_and_labels
from daydream_assets.defs.settings import settings_path
from daydream_assets.demo.stories import answered, populate
from tests.support.github.server import SPENT
from tests.support.launching import STAGES, Sensor, checks, execute, materialize, shell, shown
from tests.support.team import read_jsonl


@pytest.fixture
def truth(team, world):
    labels = populate(world, ["acme/shop"], runs=12, seed=2)
    team.github.publish()
    return labels


@pytest.fixture
def instance(truth, instance):
    """Made once the archive has its runs."""
    return instance


def test_the_graph():
    graph = defs.resolve_asset_graph()
    nodes = [node for node in graph.asset_nodes if node.group_name == "review_corpus"]
    assert {
        node.key.path[0]: (sorted(key.path[0] for key in node.parent_keys), node.is_partitioned) for node in nodes
    } == {
        "mined": ([], False),
        "sync": (["mined"], False),
        "harvest": (["sync"], True),
        "annotation": (["harvest"], True),
        "label": (["annotation"], True),
        "training_record": (["label"], True),
        "corpus": (["sync", "training_record"], False),
        "lineage": (["corpus"], False),
        "evaluation": (["export"], False),
        "export": (["mined", "sync", "training_record"], False),
        "report": (["mined", "sync", "training_record"], False),
    }
    assert all(node.description for node in graph.asset_nodes)


def test_a_fresh_instance_with_no_config_writes_what_the_command_writes(team, truth, monkeypatch):
    monkeypatch.delenv("DAGSTER_HOME")
    shell(team, "sync,corpus,lineage")
    team.build()
    assert team.labels() == truth
    assert (team.root / "data/daydream.jsonl").read_bytes() == team.out.read_bytes() != b""
    ours, theirs = (json.loads((team.root / folder / "lineage.json").read_text()) for folder in ("out", "data"))
    assert {key for key in ours if ours[key] != theirs[key]} == {"as_of", "created_at", "files", "lineage_sha256"}


def test_one_key_and_a_range_from_the_shell(team, truth, instance):
    keys = sorted(truth)
    shell(team, "harvest,annotation", "--partition", keys[0])
    assert list(team.labels()) == keys[:1]
    shell(team, ",".join(STAGES), "--partition-range", f"{keys[0]}...{keys[-1]}")
    assert team.labels() == truth
    assert {key: shown(instance, "label", key)["outcome"] for key in keys} == {
        key: label or "no label" for key, label in truth.items()
    }


def test_a_ranged_run_loads_the_keys_and_plans_each_asset_once(truth, instance, monkeypatch):
    """Guards what defs/internals.py assumes of Dagster."""
    loads, load = [], instance.event_log_storage.get_dynamic_partitions
    monkeypatch.setattr(
        instance.event_log_storage, "get_dynamic_partitions", lambda name: loads.append(name) or load(name)
    )
    materialize(instance, ["label"], sorted(truth)[:2])
    for_two = len(loads)
    result = materialize(instance, ["label"], sorted(truth))
    assert len(loads) - for_two <= for_two
    assert len(instance.all_logs(result.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED)) == 1
    assert instance.get_materialized_partitions(dg.AssetKey("label")) == set(truth)


def test_each_stage_shows_its_part(team, truth, instance):
    key = next(iter(truth))
    materialize(instance, STAGES, [key])
    assert shown(instance, "harvest", key) == {
        "pull_request": f"{team.github.url}/acme/shop/pull/1",
        "state": "merged",
        "threads": 2,
    }
    assert shown(instance, "annotation", key).keys() == {"outcome", "why", "findings", "reward", "reward in detail"}
    assert shown(instance, "label", key).items() >= {"outcome": "accepted", "decided_by": "pull request"}.items()
    assert shown(instance, "training_record", key).items() >= {("stack", "python"), ("spans", 5)}


def test_a_persons_label_is_for_one_session(team, truth, instance):
    keys = sorted(truth)
    assert not materialize(instance, ["label"], keys, check=False, label={"outcome": "rejected"}).success
    materialize(instance, ["label"], keys[:1], label={"outcome": "unknown"})
    assert team.sql("SELECT session_id, source FROM label_observations") == [{"session_id": keys[0], "source": "human"}]
    assert shown(instance, "label", keys[0]).items() >= {"outcome": "unknown", "decided_by": "person"}.items()


def test_sync_reports_only_what_it_touched(truth, instance):
    first, second = (materialize(instance, ["sync"]).get_asset_materialization_events() for _ in range(2))
    assert (len(first), len(second)) == (1 + 4 * 12, 1 + 4 * 3)  # one open, and two with no pull request


@pytest.mark.parametrize("ranged", [True, False])
def test_a_sessions_own_error_materializes_and_is_counted(team, truth, instance, ranged):
    key = next(iter(truth))
    (team.archive / "runs" / key / "findings.json").write_text("{")
    result = materialize(instance, [*(STAGES if ranged else ["sync"]), "corpus"], sorted(truth) if ranged else None)
    assert "findings.json does not parse" in shown(instance, "annotation", key)["error"]
    assert [name for name, passed in checks(result).items() if not passed] == ["sessions_without_errors"]


@pytest.mark.parametrize("ranged", [True, False])
def test_an_aborted_sweep_fails_and_leaves_unfinished_partitions_missing(team, github, truth, instance, ranged):
    spent = 200, {"errors": [{"type": "RATE_LIMITED", "message": "Exceeded."}]}, SPENT
    github.api_fault = lambda _: spent if github.pulls_read else None
    run = (STAGES, sorted(truth)) if ranged else (["sync"],)
    assert not materialize(instance, *run, check=False).success
    assert instance.get_materialized_partitions(dg.AssetKey("label")) == team.labels().keys() < truth.keys()
    github.api_fault = lambda _: None
    materialize(instance, *run)
    assert instance.get_materialized_partitions(dg.AssetKey("label")) == truth.keys()
    assert len(github.pulls_read) == len(set(github.pulls_read))


def test_build_options_and_resources_come_from_the_launchpad(team, truth, instance):
    team.harvest()
    moved = team.archive.rename(team.root / "moved")
    options = {"out": "elsewhere/some.jsonl", "label": ["rejected"], "repo": ["ACME/shop"], "as_of": "2100-01-01"}
    resources = {"archive": {"config": {"archive_dir": str(moved)}}}
    result = materialize(instance, ["corpus", "lineage"], resources=resources, corpus=options)
    built = {record["session_id"] for record in read_jsonl(team.root / "elsewhere/some.jsonl")}
    assert built == {key for key, label in truth.items() if label == "rejected"}
    assert list(checks(result).values()) == [True] * 4


def test_lineage_refuses_a_changed_file_and_follows_no_empty_build(team, truth, instance, home):
    materialize(instance, ["sync", "corpus"])
    with (home / "corpus/daydream.jsonl").open("a") as file:
        file.write("{}\n")
    assert not materialize(instance, ["lineage"], check=False).success
    for options in ({"label": ["unknown"]}, {"dry_run": True}, {"emit_schema_only": True}):
        materialize(instance, ["corpus", "lineage"], corpus=options)
        assert not (home / "corpus/lineage.json").exists()


@pytest.mark.parametrize(
    ("check", "change"),
    [
        ("records_match_schema", {"spans": "none"}),
        ("no_excluded_repository", {"repo_slug": "Grafana/Grafana"}),
        ("no_outcome_after_as_of", {"outcome_label": "accepted"}),
    ],
)
def test_each_check_fails_on_its_own_fault(truth, instance, home, check, change):
    materialize(instance, ["sync", "corpus"], corpus={"include_all_labels": True, "as_of": "2026-02-01"})
    path = home / "corpus/daydream.jsonl"
    path.write_text(json.dumps(read_jsonl(path)[0] | change) + "\n")
    only = dg.AssetSelection.checks_for_assets("corpus")
    result = dg.materialize(
        [*defs.assets, *defs.asset_checks],
        selection=only,
        resources=defs.resources,
        instance=instance,
        raise_on_error=False,
    )
    assert [name for name, passed in checks(result).items() if not passed] == [check]


@pytest.fixture
def watcher(team, instance, monkeypatch):
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)
    return Sensor(instance, next(team.root.rglob("settings.yaml")).with_name("corpus") / "daydream.jsonl")


def test_the_sensor_follows_new_runs_and_labels_into_the_settings_out(team, world, truth, instance, watcher):
    assert (watcher.tick(), watcher.tick(), team.labels()) == ([True], [], truth)
    new = answered(world.review(), True).merge()
    team.github.publish()
    assert (watcher.tick(), new.session_id in watcher.built()) == ([True], True)
    team.label(new, "rejected")
    assert (watcher.tick(), new.session_id in watcher.built(), watcher.tick()) == ([True], False, [])
    assert shown(instance, "label", new.session_id)["decided_by"] == "person"
    assert not (team.root / "data").exists()


def test_the_sensor_passes_over_a_folder_until_it_is_whole_and_still(team, world, truth, watcher, monkeypatch):
    new = answered(world.review(), True).merge()
    assert min(truth) < new.session_id < max(truth)  # so the others are no range
    team.github.publish(index=False)
    trajectory = (team.folder(new) / "trajectory.json").rename(team.root / "on its way")
    assert (watcher.tick(), watcher.tick(), team.labels()) == ([True], [], truth)
    assert new.session_id in watcher.skipped
    shutil.copy2(trajectory, team.folder(new) / "trajectory.json")
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 3600)
    assert watcher.tick() == []
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)
    assert (watcher.tick(), watcher.tick(), new.session_id in watcher.built()) == ([True], [], True)


def test_the_sensor_asks_again_for_a_run_that_failed_after_a_pause(team, truth, watcher, monkeypatch):
    watcher.out.mkdir(parents=True)  # only the build fails, so every partition looks done
    monkeypatch.setattr(sensor, "FIRST_PAUSE_SECONDS", 3600)
    assert (watcher.tick(), watcher.tick(), "did not succeed" in watcher.skipped) == ([False], [], True)
    watcher.out.rmdir()
    monkeypatch.setattr(sensor, "FIRST_PAUSE_SECONDS", 0)
    assert (watcher.tick(), watcher.tick()) == ([True], [])
    assert watcher.built() == team.build().keys() != set()


def test_the_sensor_waits_for_its_run_and_replaces_one_that_is_gone(instance, watcher):
    (request,) = watcher.requests()
    run = instance.add_run(dg.DagsterRun("sessions", tags=request.tags, status=dg.DagsterRunStatus.STARTED))
    assert (watcher.tick(), "has not finished" in watcher.skipped) == ([], True)
    instance.delete_run(run.run_id)
    assert (watcher.tick(), watcher.tick()) == ([True], [])


def test_the_schedule_builds_nothing_unless_the_settings_name_a_file(team, truth, instance):
    next(team.root.rglob("settings.yaml")).write_text("build:\n  include_all_labels: true\n")
    execute(instance, refresh_every_six_hours(), "refresh")
    assert (team.labels(), list(team.root.rglob("*.jsonl"))) == (truth, [])
    assert {each.default_status.value for each in (new_runs_and_labels, refresh_every_six_hours)} == {"STOPPED"}


def test_a_home_keeps_a_persons_settings_and_belongs_to_one_archive(team, truth, instance):
    settings = next(team.root.rglob("settings.yaml"))
    assert (instance.telemetry_enabled, instance.get_dynamic_partitions("session")) == (False, sorted(truth))
    settings.write_text("# mine\n" + settings.read_text())
    assert team.run("ui", "--print-home").out.strip() == str(settings.parent)
    assert settings.read_text().startswith("# mine\n")
    (team.root / "second" / "runs").mkdir(parents=True)
    assert (
        "belongs to the archive"
        in team.run("ui", "--home", settings.parent, "--archive-dir", "second", "--print-home").err
    )
    settings.write_text("build: {lable: [accepted]}\n")
    assert "build.lable" in team.run("ui", "--print-home").err


def test_the_demo_needs_no_network_and_keeps_labels_when_run_again(team, github):
    first = team.run("demo", "--dir", "try it")
    corpus = team.root / "try it/corpus/daydream.jsonl"
    records = read_jsonl(corpus)
    assert ("daydream ui --home 'try it/dagster'" in first.out, "not_harvested" in first.out) == (True, False)
    suggested = shlex.split(first.out.partition("daydream corpus explain")[2].splitlines()[0])
    assert team.run("corpus", "explain", *suggested, "--json").json["in_default_corpus"]
    assert "/locations/daydream_assets.definitions/jobs/refresh" in first.out
    scored = team.run("corpus", "reviewers", "--archive-dir", "try it/archive").out
    assert all(f"\n{name} " in scored for name in ("bugbot", "coderabbit", "codex", "copilot", "daydream", "person"))
    assert scored in first.out
    team.run("corpus", "label", records[0]["session_id"], "--outcome", "rejected", "--archive-dir", "try it/archive")
    assert team.run("demo", "--dir", "try it").status == 0
    assert (read_jsonl(corpus), github.authorizations) == (records[1:], [])
    assert corpus.with_name("lineage.json").exists()


def test_the_demos_export_has_held_out_rows_to_evaluate(team):
    team.run("demo")
    export = team.root / "data/demo/corpus/export"
    rows = read_jsonl(export / "prompt/test.jsonl")
    assert [(len(row["accepted_findings"]), len(row["rejected_findings"])) for row in rows] == [(1, 1)] * 3
    assert team.run("corpus", "evaluate", export, "--backend", "fake", "--json").json["scored"] == 3
    assert len(read_jsonl(export / "sft/validation.jsonl")) == 1


def test_the_demo_leaves_a_folder_that_is_not_its_own_alone(team, truth):
    result = team.run("demo", "--dir", ".")
    assert (result.status, "is not the demo's" in result.err, len(team.sql("SELECT * FROM runs"))) == (1, True, 12)


def test_flags_and_the_demo_win_over_a_settings_file_in_the_environment(team, truth, monkeypatch):
    (team.root / "mine.yaml").write_text(f"archive: {{archive_dir: {team.archive}}}")
    for command in (["demo"], ["ui", "--home", "data/demo/dagster", "--print-home"]):
        monkeypatch.setenv("DAYDREAM_SETTINGS", "mine.yaml")
        assert team.run(*command).status == 0
        assert (team.labels(), settings_path()) == ({}, team.root / "data/demo/dagster/settings.yaml")


def test_a_port_in_use_is_named(team, github, truth):
    result = team.run("ui", "--port", github.server_port)
    assert (result.status, f"Cannot listen on port {github.server_port}" in result.err) == (1, True)
