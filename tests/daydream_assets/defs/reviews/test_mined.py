"""The asset `mined`, and its sessions among the partitions."""

import shutil

import dagster as dg
import pytest

from daydream_assets.defs.reviews.schedules import refresh_every_six_hours
from daydream_assets.mining import stage
from tests.support.github.server import SPENT
from tests.support.launching import STAGES, Sensor, checks, execute, materialize, shell, shown
from tests.support.mining import NO, YES, Miner, by_bot

SHOP = {"repositories": ["acme/shop"]}


@pytest.fixture(autouse=True)
def pulls(team, world):
    made = [by_bot(world.pull_request()).reply(0, reply).merge() for reply in (YES, YES, NO)]
    team.github.publish()
    return made


def name_in_settings(home):
    with (home / "settings.yaml").open("a") as file:
        file.write("mine: {repositories: [acme], since: 2020-01-01}\n")


def labels(instance):
    keys = instance.get_materialized_partitions(dg.AssetKey("label"))
    return sorted(shown(instance, "label", key)["outcome"] for key in keys)


def test_with_no_repository_it_says_so_and_succeeds(github, instance):
    materialize(instance, ["mined"])
    assert ("nothing to mine" in shown(instance, "mined")["skipped"], github.authorizations) == (True, [])


def test_its_sessions_become_partitions_with_pages(instance):
    materialize(instance, ["mined"], mined=SHOP)
    keys = instance.get_dynamic_partitions("session")
    (row,) = shown(instance, "mined")["scorecard"].records
    assert row.data.items() >= {"reviewer": "coderabbit", "acted on": "67%"}.items()
    assert labels(instance) == ["accepted", "accepted", "rejected"]
    reported = [shown(instance, name, keys[0]) for name in STAGES]
    assert "a mined session has no trajectory" in reported[-1]["record"]
    materialize(instance, STAGES, keys)
    assert [shown(instance, name, keys[0]) for name in STAGES] == reported


def test_it_needs_no_instance_and_no_archive_and_goes_before_the_export(team):
    shutil.rmtree(team.archive)
    config = '{"ops": {"mined": {"config": {"repositories": ["acme/shop"]}}}}'
    shell(team, "mined,export,report", "--config-json", config)
    assert "coderabbit" in (team.root / "data/report.html").read_text()
    assert sum(len(file.read_text().splitlines()) for file in team.root.glob("data/export/findings/*.jsonl")) == 3


def test_a_repository_that_is_not_there_fails_the_step_by_name(instance):
    result = materialize(instance, ["mined"], mined={"repositories": ["acme/shpo"]}, check=False)
    assert "acme/shpo" in result.failure_data_for_node("mined").error.message


def test_a_spent_rate_limit_fails_the_step_and_a_retry_goes_on(github, instance, monkeypatch):
    monkeypatch.setattr(stage, "RUNS_A_ROUND", 2)
    spent = 200, {"errors": [{"type": "RATE_LIMITED", "message": "Exceeded."}]}, SPENT
    github.api_fault = lambda _: spent if labels(instance) else None
    assert not materialize(instance, ["mined"], mined=SHOP, check=False).success
    assert len(labels(instance)) == 2
    github.api_fault = lambda _: None
    materialize(instance, ["mined"], mined=SHOP)
    assert (len(labels(instance)), len(github.pulls_read)) == (3, 3)


def test_the_schedule_mines_what_is_new_or_updated(team, world, pulls, home, instance):
    name_in_settings(home)
    assert list(checks(execute(instance, refresh_every_six_hours(), "refresh")).values()) == [True] * 4
    pulls[2].reply(0, YES)
    by_bot(world.pull_request()).merge()
    team.github.publish()
    assert execute(instance, refresh_every_six_hours(), "refresh").success
    assert labels(instance) == ["accepted", "accepted", "accepted", "contested"]
    assert shown(instance, "mined")["pull requests read"] == 2


def test_the_sensor_takes_mined_sessions_at_once_and_never_mines(team, home, instance):
    name_in_settings(home)
    Miner(team).mine()
    watcher = Sensor(instance, None)
    assert (watcher.tick(), watcher.tick(), len(labels(instance))) == ([True], [], 3)
    for key in instance.get_dynamic_partitions("session")[::2]:
        team.run("corpus", "label", key, "--outcome", "unknown")
    assert (watcher.tick(), labels(instance).count("unknown")) == ([True], 2)
    assert instance.get_latest_materialization_event(dg.AssetKey("mined")) is None
