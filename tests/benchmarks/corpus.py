"""Every command and asset of the review corpus, on usual archives and on awkward ones."""

import subprocess
import tempfile
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from dulwich.object_store import iter_tree_contents
from dulwich.repo import Repo

from daydream_assets.demo.repository import MAIN
from daydream_assets.demo.stories import answered, populate
from daydream_assets.demo.world import START
from tests.benchmarks.measure import measure, row, yardstick
from tests.support.github.server import GitHub
from tests.support.team import HARVEST, Team, environment

STEPS = 80  # about 100 kB a trajectory, as real ones have
STAGES = ("harvest", "annotation", "label", "training_record")
MOST_KEYS = 2_000
SENSOR_TICK = """
import dagster as dg
from daydream_assets.definitions import defs
from daydream_assets.defs.reviews.sensor import new_runs_and_labels as sensor
context = dg.build_sensor_context(instance=dg.DagsterInstance.get(), definitions=defs, resources=defs.resources)
assert sensor.evaluate_tick(context).run_requests
"""


class Benchmark:
    def __init__(self, github, root, name):
        self.github, self.root, self.name = github, root, name
        self.environment = environment(github, root)
        self.unit = None

    def row(self, work, *arguments):
        asked = len(self.github.queries)
        self.cost = measure(arguments, self.environment, self.root)
        return row(self.name, work, self.cost, self.unit, len(self.github.queries) - asked)

    def command(self, work, *arguments):
        return self.row(work, "-m", "daydream_assets", *arguments)

    def materialize(self, work, assets, *options):
        select = ("-m", "daydream_assets.definitions", "--select", assets)
        return self.row(work, "-m", "dagster", "asset", "materialize", *select, *options)

    def harvest(self, truth):
        first = self.command("harvest, first", *HARVEST, "--strict")
        assert Team(self.github, self.root).labels() == truth
        return first


@contextmanager
def bench(name):
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder), pace=timedelta(minutes=15)) as github:
        yield Benchmark(github, Path(folder), name)


def usual(runs):
    with bench(f"{runs:,} runs") as b:
        slugs = [f"acme/service-{n}" for n in range(max(4, runs // 500))]
        truth = populate(b.github.world, slugs, runs, seed=11, steps=STEPS)
        b.github.publish()
        b.unit = yardstick(b.github.world.archive)
        yield b.name, "yardstick", f"{b.unit:.2f}", "1", "", ""
        yield b.harvest(truth)
        yield from commands(b, min(truth))
        yield from assets(b, sorted(truth))


def commands(b, session):
    yield b.command("harvest, nothing changed", *HARVEST)
    for work in ("build, all labels, nothing cached", "build, all labels, cached"):
        yield b.command(work, "corpus", "build", "--include-all-labels", "--out", "all/all.jsonl")
    yield b.command("build --from-lineage", "corpus", "build", "--from-lineage", "all/lineage.json")
    yield b.command("verify that build", "corpus", "verify", "all")
    yield b.command("export, every format", "corpus", "export")
    yield b.command("report", "corpus", "report")
    yield b.command("label", "corpus", "label", session, "--outcome", "accepted")
    yield b.command("explain", "corpus", "explain", session)
    yield b.command("--help", "--help")


def assets(b, keys):
    home, world = b.root / "dagster", b.github.world
    new_runs = [world.archive / "runs" / key for key in keys[len(keys) * 3 // 4 :]]
    yield b.command("ui --print-home", "ui", "--print-home", "--home", home, "--gh-spacing-sec", 0)
    b.environment["DAGSTER_HOME"] = str(home)
    yield b.materialize("four stages, one key", ",".join(STAGES), "--partition", keys[0])
    fixed, ranged = b.cost.cpu, keys[:MOST_KEYS]
    name, work, *costs = b.materialize(
        f"four stages, {len(ranged):,} keys", ",".join(STAGES), "--partition-range", f"{ranged[0]}...{ranged[-1]}"
    )
    yield name, f"{work}: {1000 * (b.cost.cpu - fixed) / len(ranged) / len(STAGES):.1f} ms a key an asset", *costs
    for selection in ("sync", "corpus,lineage", "export", "report"):
        yield b.materialize(f"assets {selection}", selection)
    yield sensor_tick(b, new_runs)


def sensor_tick(b, new_runs):
    for folder in new_runs:
        (folder.parent / f"new-{folder.name}").symlink_to(folder)
    return b.row(f"sensor tick, {len(new_runs):,} new runs", "-c", SENSOR_TICK)


def awkward():
    for name, make in {
        "300 repositories": many_repositories,
        "50,000 commits, 10,000 files": long_history,
        "a 50 MB trajectory": huge_trajectory,
        "500 runs, 300 ms of latency": far_away,
    }.items():
        with bench(name) as b:
            yield b.harvest(make(b.github))
            yield b.command("harvest, nothing changed", *HARVEST)
            yield b.command("build", "corpus", "build")


def accepted(github, reviews):
    truth = {answered(review, True).merge().session_id: "accepted" for review in reviews}
    github.publish()
    return truth


def many_repositories(github):
    return accepted(github, (github.world.review(f"acme/service-{n}") for n in range(300)))


def huge_trajectory(github):
    return accepted(github, [github.world.review(steps=38_000)])


def far_away(github):
    truth = populate(github.world, ["acme/shop", "acme/warehouse"], 500, seed=12)
    github.publish()
    github.latency = 0.3
    return truth


def long_history(github):
    def commit(n):
        path = f"src/{n % 100}/{n % 10_000}.py"
        header = f"commit {MAIN}\ncommitter A <a@example.com> {int(START.timestamp()) - 50_000 + n} +0000\ndata 0\n"
        return f"{header}M 644 inline {path}\ndata <<END\nx = {n}\nEND\n"

    folder = github.world.github / "acme/shop.git"
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    stream = "".join(map(commit, range(50_000)))
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, text=True, check=True)
    sample = github.world.repository("acme/shop")
    with Repo(folder) as repo:  # the sample's commits go on from this tip
        tip = repo[MAIN.encode()]
        for entry in iter_tree_contents(repo.object_store, tip.tree, include_trees=True):
            sample.objects.add_object(repo[entry.sha])
        sample.objects.add_object(tip)
    sample.refs[MAIN] = tip.id.decode()
    (folder / MAIN).unlink()
    truth = populate(github.world, ["acme/shop"], 100, seed=13)
    github.publish()
    return truth
