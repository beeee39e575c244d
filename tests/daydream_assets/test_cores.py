"""Each test starts a process of its own, since workers are forked only from one that has no other thread."""

import json
import os
import subprocess
import sys

import pytest
from filelock import FileLock

from daydream_assets.demo.stories import populate
from tests.support.exports import save_word_tokenizer
from tests.support.team import read_jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="one core is used")
PRELUDE = "import json, os, threading, time\nfrom daydream_assets.cores import on_every_core\n"
IN_SMALL_BATCHES = """
from daydream_assets import cli, cores
from daydream_assets.corpus.export import stage
from daydream_assets.corpus.records import cache, stacks
stage.COMMITS_AT_ONCE = cache.RUNS_AT_ONCE = cache.FEWEST_TO_CHECK_AHEAD = stacks.RUNS_AT_ONCE = 2
os.register_at_fork(after_in_parent=lambda: open("forked", "w").close())
cli.main()
"""
ONE_FORK_ONLY = """
def refuse():
    raise BlockingIOError(11, "Resource temporarily unavailable")
os.register_at_fork(after_in_parent=lambda: setattr(os, "fork", refuse))
"""
NO_SHARED_MEMORY = """
import _multiprocessing, multiprocessing.synchronize
def refuse(*_):
    raise OSError(30, "Read-only file system")
_multiprocessing.SemLock = refuse
"""
STOPPED_WHILE_WRITING = """
import multiprocessing
from daydream_assets.corpus import build, lines
from daydreamd.common import files
def stop(*_):
    raise {}
lines.RUNS_A_READ = files.LINES_A_WRITE = 2
files.os.fsync, whole = stop, build.build
def watched(*arguments):
    try:
        return whole(*arguments)
    finally:
        print(len(multiprocessing.active_children()), "workers")
build.build = watched
"""


def python(script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.parametrize(
    ("before", "items", "forks"),
    [
        ("", 100, True),
        ("", 9, False),
        ("threading.Thread(target=time.sleep, args=[60], daemon=True).start()", 100, False),
        (ONE_FORK_ONLY, 100, False),
        (NO_SHARED_MEMORY, 100, False),
    ],
    ids=["many items", "few items", "another thread", "a limit on processes", "no shared memory"],
)
def test_results_keep_their_order_and_workers_are_forked_only_when_safe_and_useful(before, items, forks):
    work = "lambda n: (n, os.getpid() != parent)"
    printed = python(f"{before}\nparent = os.getpid()\nprint(json.dumps([*on_every_core({work}, range({items}), 3)]))")
    assert json.loads(printed.stdout) == [[n, forks] for n in range(items)]


@pytest.mark.parametrize(
    ("work", "said"), [("1 / (n - 50)", "ZeroDivisionError"), ("n == 50 and os.kill(os.getpid(), 9)", "was killed")]
)
def test_a_failure_in_a_worker_ends_the_work_with_its_cause(work, said):
    assert said in python(f"list(on_every_core(lambda n: {work}, range(100), 3))").stderr.splitlines()[-1]


def test_a_killed_command_leaves_no_worker_holding_its_lock(tmp_path):
    script = f"""
import filelock
with filelock.FileLock({str(tmp_path / "lock")!r}):
    for _ in on_every_core(lambda n: time.sleep(100 * n), range(100), 1):
        os.kill(os.getpid(), 9)
"""
    assert python(script).returncode == -9
    with FileLock(tmp_path / "lock", timeout=10) as lock:
        assert lock.is_locked


@pytest.mark.parametrize(("error", "status"), [("OSError(28, 'No space left')", 1), ("KeyboardInterrupt", 130)])
def test_a_build_that_stops_part_way_ends_its_workers_and_replaces_nothing(team, world, error, status):
    populate(world, ["acme/shop"], 40, seed=3)
    team.harvest()
    team.build()
    before = {path: path.read_bytes() for path in team.out.parent.iterdir()}
    script = STOPPED_WHILE_WRITING.format(error) + IN_SMALL_BATCHES
    stopped = python(script, "corpus", "build", "--out", team.out, "--include-all-labels")
    assert (stopped.returncode, stopped.stdout, (team.root / "forked").exists()) == (status, "0 workers\n", True)
    assert {path: path.read_bytes() for path in team.out.parent.iterdir()} == before


@pytest.mark.parametrize("command", [("build", "--include-all-labels"), ("export", "--tokenizer", "tokenizer.json")])
def test_many_cores_write_the_same_bytes_as_one(team, world, command):
    truth = populate(world, ["acme/shop", "acme/warehouse"], 40, seed=3)
    team.harvest()
    damaged = next(key for key, label in truth.items() if label == "accepted")
    (team.archive / "runs" / damaged / "manifest.json").write_text("{")
    save_word_tokenizer(team.root)

    def arguments(folder):
        out = f"{folder}/corpus.jsonl" if command[0] == "build" else folder
        return "corpus", *command, "--out", out, "--cache-dir", f"{folder}-cache"

    def rows(folder):
        return {
            path.relative_to(team.root / folder): path.read_bytes() for path in team.root.glob(f"{folder}/**/*.jsonl")
        }

    one, many = team.run(*arguments("one")), python(IN_SMALL_BATCHES, *arguments("many"))
    assert (team.root / "forked").exists()
    assert rows("many") == rows("one") != {}
    assert (many.stdout.replace("/many", "/one"), many.stderr) == (one.out, one.err)
    assert f"{damaged}: manifest.json does not parse" in many.stderr


def test_files_checked_ahead_show_what_changed_since_they_were_cached(team, world):
    edited, gone, *_ = sorted(populate(world, ["acme/shop"], 6, seed=3))
    team.harvest()
    before = team.build("--include-all-labels")
    (team.archive / "runs" / edited / "review-output.md").write_text("Another review")
    (team.archive / "runs" / gone / "trajectory.json").unlink()
    result = python(IN_SMALL_BATCHES, "corpus", "build", "--include-all-labels", "--out", team.out)
    expected = before | {edited: before[edited] | {"review_output": "Another review"}}
    assert read_jsonl(team.out) == [record for key, record in expected.items() if key != gone]
    assert ((team.root / "forked").exists(), f"{gone}: trajectory.json is missing" in result.stderr) == (True, True)
