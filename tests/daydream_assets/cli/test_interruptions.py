"""A command that is killed, interrupted, raced or out of disk loses nothing."""

import ctypes
import hashlib
import json
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from daydream_assets.demo.stories import populate
from tests.support.github.server import DROP
from tests.support.team import HARVEST, asked_twice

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


def killed_at(step, *command):
    """Returns how many steps there were, if the command lived."""
    python = [sys.executable, "-B"]  # writing a .pyc file would count as a step
    result = subprocess.run([*python, "-c", KILLED_AT, str(step), *map(str, command)], capture_output=True)
    assert result.returncode in (0, -signal.SIGKILL), result.stderr
    return None if result.returncode else int(result.stdout.split()[-1])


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


def test_a_full_disk_loses_nothing(team, truth, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would leave .pyc files that are cut short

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
