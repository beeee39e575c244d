"""Whatever goes wrong on the way, every label ends up right and is written once."""

import ctypes
import hashlib
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from daydream_assets.demo.stories import populate
from tests.corpus.team import HARVEST, TOKEN
from tests.standin.server import DROP

BAD_GATEWAY = 502, b"<html>Bad Gateway</html>", {}
SECONDARY = 403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": 0}
SPENT = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 4102444800}
# Runs a command, and kills it outright at its nth SQL statement or change to a file.
KILLED_AT = """
import itertools, os, sqlite3, sys
from daydream_assets import cli
steps, connect = itertools.count(1), sqlite3.connect
def step(*_):
    if next(steps) == int(sys.argv[1]):
        os.kill(os.getpid(), 9)
def traced(*args, **kwargs):
    db = connect(*args, **kwargs)
    db.set_trace_callback(step)
    return db
sqlite3.connect = traced
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and step())
cli.run(sys.argv[2:])
print(next(steps))
"""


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


def killed_at(step, *command):
    """Returns how many steps there were, if the command lived."""
    result = subprocess.run([sys.executable, "-c", KILLED_AT, str(step), *map(str, command)], capture_output=True)
    assert result.returncode in (0, -signal.SIGKILL), result.stderr
    return None if result.returncode else int(result.stdout.split()[-1])


def asked_twice(github):
    return [pull for pull, times in Counter(github.pulls_read).items() if times > 1]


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


@pytest.mark.parametrize("share", [0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 0.97])
def test_a_killed_harvest_goes_on_and_asks_nothing_twice(team, github, truth, share):
    copy = shutil.copytree(team.archive, team.root / "copy")
    steps = killed_at(0, *HARVEST, "--archive-dir", copy, "--cache-dir", team.root / "spare")
    github.pulls_read.clear()
    killed_at(int(steps * share), *HARVEST)
    already_asked = len(github.pulls_read)
    assert team.harvest(publish=False)["errors"] == 0
    assert team.labels() == truth
    # Only an answer that was being saved can be lost, and all are saved within the first third of the steps.
    assert set(asked_twice(github)) <= set(github.pulls_read[:already_asked][-50:] if share < 0.3 else [])


def test_a_killed_label_is_whole_or_absent(team, truth):
    command = ("corpus", "label", next(iter(truth)), "--outcome")
    steps = killed_at(0, *command, "accepted")
    for step in range(steps - 5, steps):
        killed_at(step, *command, "rejected")
        (latest,) = team.sql("SELECT labels, observed_at FROM label_observations ORDER BY observed_at DESC LIMIT 1")
        (copied,) = team.sql("SELECT outcome_labels, labeled_at FROM runs WHERE labeled_at IS NOT NULL")
        assert list(latest.values()) == list(copied.values())


def assert_whole(team, corpora):
    content, lineage = team.out.read_bytes(), team.out.with_name("lineage.json")
    assert content in corpora
    if lineage.exists():
        assert json.loads(lineage.read_text())["files"][0]["sha256"] == hashlib.sha256(content).hexdigest()


def test_a_killed_build_leaves_a_whole_corpus_and_no_other_ones_lineage(team, truth):
    team.harvest()
    command = ("corpus", "build", "--out", team.out, "--include-all-labels")
    team.build("--include-all-labels")
    steps, corpora = killed_at(0, *command), [team.out.read_bytes()]
    for step in (steps - 40, *range(steps - 14, steps, 2)):
        team.build()
        corpora.append(team.out.read_bytes())
        assert killed_at(step, *command) is None
        assert_whole(team, corpora)
    team.build()
    assert len(list(team.out.parent.iterdir())) == 4


def test_ctrl_c_ends_with_a_summary(team, github, truth):
    asked, released = threading.Event(), threading.Event()
    github.api_fault = lambda _: (asked.set(), released.wait(60), DROP)[-1] if github.pulls_read else None
    process = team.start(*HARVEST, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    asked.wait(60)
    time.sleep(0.5)  # Python sees a signal that lands just before a blocking call only when that call returns
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=20)  # while GitHub still has not answered
    released.set()
    assert (process.returncode, json.loads(out)["aborted"], "Traceback" in err) == (130, 1, False)
    github.api_fault = lambda _: None
    team.harvest()
    assert (team.labels(), asked_twice(github)) == (truth, [])


def test_two_harvests_a_build_a_label_and_daydream_at_once(team, truth):
    session = next(iter(truth))
    processes = [
        team.start(*HARVEST),
        team.start(*HARVEST),
        team.start(*HARVEST, "--cache-dir", team.root / "second-cache"),
        team.start("corpus", "build", "--include-all-labels"),
        team.start("corpus", "label", session, "--outcome", "unknown"),
    ]
    while any(process.poll() is None for process in processes):
        team.sql("UPDATE runs SET total_cost_usd = random()")
        time.sleep(0.01)
    assert [(process.returncode, "Error" in process.communicate()[1]) for process in processes] == [(0, False)] * 5
    assert team.labels() == truth
    assert team.sql("SELECT outcome_labels FROM runs WHERE session_id = ?", session) == [
        {"outcome_labels": '["unknown"]'}
    ]


def test_a_full_disk_loses_nothing(team, truth):
    def full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    result = team.finish(*HARVEST, preexec_fn=full)
    assert (result.status, result.err.startswith("Error: "), "Traceback" in result.err) == (1, True, False)
    team.harvest()
    assert team.labels() == truth
    team.build("--include-all-labels")
    before = {path: path.read_bytes() for path in team.out.parent.iterdir()}
    result = team.finish("corpus", "build", "--out", team.out, preexec_fn=full)
    assert (result.status, str(team.out) in result.err) == (1, True), result.err
    assert {path: path.read_bytes() for path in team.out.parent.iterdir()} == before


def test_a_read_only_archive_still_builds(team, truth):
    team.harvest()
    records = team.build()
    for path in [team.archive, *team.archive.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)

    def obey_permissions():
        """Root does so once it loses CAP_DAC_OVERRIDE. For anyone else this fails, harmlessly."""
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(24, 1)  # PR_CAPBSET_DROP

    out = team.root / "second" / "corpus.jsonl"
    assert team.finish("corpus", "build", "--out", out, "--json", preexec_fn=obey_permissions).json["emitted"] == len(
        records
    )
    assert out.read_bytes() == team.out.read_bytes()
    refused = team.finish("corpus", "label", next(iter(truth)), "--outcome", "unknown", preexec_fn=obey_permissions)
    assert (refused.status, f"Cannot use {team.archive}" in refused.err) == (1, True)


def test_refresh_asks_again_about_what_a_stopped_sweep_did(team, github, truth):
    github.api_fault = lambda _: (403, {}, SPENT) if github.pulls_read else None
    team.harvest()
    github.api_fault = lambda _: None
    team.harvest("--refresh")
    assert ("acme/shop", 1) in asked_twice(github)
