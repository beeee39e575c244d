"""A folder in which a newcomer has run `daydream demo`."""

import shutil
import subprocess

import dagster as dg
import pytest

from daydream_assets.demo.stories import answered, demo_world
from daydream_assets.demo.world import World
from tests.support.processes import environment, wait_for
from tests.support.team import read_jsonl


class Demo:
    def __init__(self, cwd):
        self.cwd, self.root, self.environment = cwd, cwd / "data/demo", environment(cwd / "home")
        self.home = self.root / "dagster"

    def __enter__(self):
        self.run("daydream", "demo")
        self._patch = pytest.MonkeyPatch()
        self._patch.setenv("DAGSTER_HOME", str(self.home))
        self.instance = dg.DagsterInstance.get()
        self.keys = self.instance.get_dynamic_partitions("session")
        return self

    def __exit__(self, *_):
        self.instance.dispose()
        self._patch.undo()

    def run(self, *command):
        return subprocess.check_output(command, cwd=self.cwd, env=self.environment, text=True)

    def run_after(self, action):
        """The run that `action` leads to, once it has succeeded."""
        earlier = set(self.instance.get_run_ids())
        action()
        run = wait_for(lambda: [r for r in self.instance.get_runs() if r.run_id not in earlier and r.is_finished])[-1]
        assert run.is_success
        return run

    def made_by(self, run, asset):
        """Metadata by partition."""
        records = self.instance.fetch_materializations(dg.AssetKey(asset), limit=1000).records
        made = [record.asset_materialization for record in records if record.run_id == run.run_id]
        return {each.partition: {name: entry.value for name, entry in each.metadata.items()} for each in made}

    def corpus(self):
        return {record["session_id"] for record in read_jsonl(self.root / "corpus/daydream.jsonl")}

    def archive_an_accepted_run(self):
        """The sample is the same each time it is made, so a second one can go on from it."""
        demo_world(world := World(self.cwd / "later"))
        key = answered(world.review(), True, True).merge().session_id
        world.save()
        shutil.copytree(world.github, self.root / "github", dirs_exist_ok=True)
        shutil.copytree(world.archive / "runs" / key, self.root / "archive/runs" / key)
        return key
