"""Whatever goes wrong on the way, every label ends up right and is written once."""

import os
import random

import pytest

from daydream_assets.demo.stories import populate
from tests.support.github.server import DROP, SPENT
from tests.support.team import HARVEST, TOKEN, asked_twice

BAD_GATEWAY = 502, b"<html>Bad Gateway</html>", {}
SECONDARY = 403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": 0}


@pytest.fixture
def truth(team, world):
    labels = populate(world, ["acme/shop", "acme/warehouse"], runs=70, seed=5)
    team.github.publish()
    return labels


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": staticmethod(asked.append)}))
    return asked


def test_a_fifth_of_requests_failing(team, github, truth, waits, monkeypatch):
    monkeypatch.setattr("daydream_assets.harvest.github.lookups.BATCH", 2)
    chance, faults = random.Random(1), [BAD_GATEWAY, SECONDARY, DROP, (200, b"", {})]
    github.api_fault = lambda _: chance.choice(faults) if chance.random() < 0.2 else None
    assert team.harvest()["errors"] == 0
    assert len(waits) > 3
    assert team.labels() == truth


@pytest.mark.parametrize(
    "refusal",
    [
        BAD_GATEWAY,
        (
            200,
            {"data": {"a0": None}, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED", "message": "", "path": ["a0"]}]},
            {},
        ),
        (200, {"data": None, "errors": [{"message": "This may be the result of a timeout."}]}, {}),
    ],
)
def test_a_query_that_is_too_heavy_is_split(team, github, truth, waits, refusal):
    github.api_fault = lambda query: refusal if query.count("pullRequest(") > 8 else None
    assert team.harvest()["errors"] == 0
    assert team.labels() == truth


def test_one_pull_request_that_always_fails_costs_only_its_own_run(team, github, truth, waits):
    github.api_fault = lambda query: BAD_GATEWAY if '"shop") { pullRequest(number: 1)' in query else None
    (failed,) = team.harvest()["failures"]
    assert team.labels() == {key: label for key, label in truth.items() if key != failed}


@pytest.mark.parametrize(("headers", "wait"), [({"Retry-After": 60}, [60, 60]), ({}, [60, 120])])
def test_a_secondary_limit_is_waited_out(team, github, truth, waits, headers, wait):
    github.api_fault = lambda _: (*SECONDARY[:2], headers) if len(github.queries) <= 2 else None
    team.harvest()
    assert (waits, team.labels()) == (wait, truth)


@pytest.mark.parametrize(
    "spent",
    [
        (200, {"errors": [{"type": "RATE_LIMITED", "message": "Exceeded."}]}, SPENT),
        (403, {"message": "Exceeded."}, SPENT),
    ],
)
def test_a_spent_rate_limit_keeps_what_was_done_and_says_when_to_return(team, github, truth, spent):
    github.api_fault = lambda _: spent if github.pulls_read else None
    result = team.run(*HARVEST)
    summary = result.json
    assert (summary["aborted"], summary["errors"], summary["annotated"] + summary["not_reached"]) == (1, 0, 70)
    assert 0 < summary["annotated"] < 70
    assert "run it again after 2100-01-01" in result.err
    assert team.labels().items() <= truth.items()
    github.api_fault = lambda _: None
    assert team.harvest()["aborted"] == 0
    assert (team.labels(), asked_twice(github)) == (truth, [])


@pytest.mark.parametrize(
    ("fault", "says", "most_requests"),
    [
        ((401, {"message": "Bad credentials"}, {}), "refused the token", 1),
        (DROP, "cannot be reached", 7),
        (BAD_GATEWAY, "502", 30),
    ],
)
def test_a_github_that_refuses_or_is_down_gives_errors_and_no_labels(
    team, github, truth, waits, fault, says, most_requests
):
    github.api_fault = lambda _: fault
    result = team.run(*HARVEST)
    assert (result.json["errors"], team.labels(), says in result.err, TOKEN in result.err) == (70, {}, True, False)
    assert len(github.queries) <= most_requests
    github.api_fault = lambda _: None
    team.harvest()
    assert team.labels() == truth


@pytest.mark.parametrize("fault", [BAD_GATEWAY, DROP, (401, b"", {}), (404, b"", {})])
def test_a_clone_that_cannot_be_fetched_is_an_error_and_never_a_label(team, github, truth, fault):
    github.git_fault = lambda path: fault if "/shop.git" in path and github.git_requests.count(path) > 1 else None
    assert "shop.git cannot be fetched" in next(iter(team.harvest()["failures"].values()))
    assert team.labels().items() < truth.items()
    github.git_fault = lambda _: None
    team.harvest()
    assert team.labels() == truth


def test_a_renamed_repository_keeps_its_labels(team, world, github, truth):
    recorded = world.repositories["acme/shop"].recorded
    recorded.facts = type(recorded.facts)("acme/shop", "acme/store", "MIT")
    github.aliases["acme/store"] = "acme/shop"
    team.harvest()
    assert team.labels() == truth
    assert team.build("--repo", "acme/store") == team.build("--repo", "acme/shop") != {}


def scribble(path):
    content = bytearray(path.read_bytes())
    for position in range(len(content) // 3, len(content), 97):
        content[position] ^= 0x55
    path.chmod(0o600)
    path.write_bytes(content)


@pytest.mark.parametrize("spoil", [os.remove, scribble, lambda path: os.truncate(path, path.stat().st_size // 2)])
def test_a_damaged_or_deleted_cache_costs_only_time(team, truth, spoil):
    team.harvest()
    records = team.build()
    for path in [path for path in team.cache.rglob("*") if path.is_file()]:
        spoil(path)
    assert team.harvest(publish=False)["skipped"] == 70
    assert (team.labels(), team.build()) == (truth, records)


def test_refresh_asks_again_about_what_a_stopped_sweep_did(team, github, truth):
    github.api_fault = lambda _: (403, {}, SPENT) if github.pulls_read else None
    team.harvest()
    github.api_fault = lambda _: None
    team.harvest("--refresh")
    assert ("acme/shop", 1) in asked_twice(github)
