"""The set-up of docs/team.md, from that page's own files, with a folder for each host."""

import re
import shutil
import subprocess
from importlib.util import find_spec

import dagster as dg
import pytest

from daydream_assets.defs.deployment.sites import TEAM_MODULES
from daydream_assets.defs.internals import SUBSET_EVENTS
from tests.support.checkout import ROOT
from tests.support.github.server import GitHub
from tests.support.processes import environment, free_port, graphql, require, running, wait_for, wait_for_port
from tests.support.team import TOKEN
from tests.support.yaml_text import from_yaml, to_yaml
from tests.team.servers import postgres, redis

INSTANCE, SETTINGS, _ = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/team.md").read_text(), re.DOTALL)
LAUNCH = """mutation($run: ExecutionParams!) {
    launchRun(executionParams: $run) {... on LaunchRunSuccess {run {id}} ... on Error {message}}}"""


class Host:
    def __init__(self, folder, variables, stack):
        self.folder, self.stack = folder, stack
        self.variables = environment(folder, DAGSTER_HOME=str(folder), **variables)
        folder.mkdir()
        (folder / "dagster.yaml").write_text(INSTANCE)

    def start(self, log, *command, **variables):
        where = {"cwd": self.folder, "env": self.variables | variables}
        return self.stack.enter_context(running(command, self.folder / f"{log}.log", **where))


class Site(Host):
    def __init__(self, folder, variables, stack):
        super().__init__(folder, variables, stack)
        self.name, self.port, self.workers = folder.name, free_port(), {}
        self.github, self.corpus = stack.enter_context(GitHub(folder)), folder / "corpus/daydream.jsonl"
        settings = from_yaml(SETTINGS) | {"site": self.name}
        settings["github"] = {"github_api_url": self.github.url, "gh_spacing_sec": 0}
        settings["vaults"]["work"] |= {"backend": "fake", "embedder": "none", "n": 2}
        (folder / "settings.yaml").write_text(to_yaml(settings))
        shutil.copytree(ROOT / "daydreamd/sample_notes", folder / "notes")
        address = ("--host", "127.0.0.1", "--port", self.port)
        self.server = self.start(
            "code", "dagster", "code-server", "start", "-m", "daydream_assets.definitions", *address
        )

    def add_worker(self):
        name = f"{len(self.workers) + 1}@{self.name}"
        options = ("--queues", self.name, "--hostname", name, "--concurrency", 1)
        self.workers[name] = self.start(name, "celery", "-A", "dagster_celery.app", "worker", *options, GH_TOKEN=TOKEN)

    def selector(self, **more):
        return {"repositoryLocationName": self.name, "repositoryName": "__repository__", **more}

    def on_one_machine(self, archive):
        """The corpus that the command line makes of that copy of the archive."""
        where = {"env": environment(archive, GITHUB_API_URL=self.github.url, GH_TOKEN=TOKEN), "cwd": archive}
        for command in (["harvest", "--gh-spacing-sec", "0"], ["build", "--out", "alone.jsonl"]):
            subprocess.run(["daydream", "corpus", *command, "--archive-dir", "."], check=True, **where)
        return (archive / "alone.jsonl").read_bytes()


class Cluster:
    def __init__(self, root, stack, names):
        require(all(map(find_spec, TEAM_MODULES)), "The `team` extra")
        self.database, broker = stack.enter_context(postgres(root)), stack.enter_context(redis(root))
        variables = {"DAGSTER_PG_URL": f"postgresql+psycopg2://{self.database}"}
        variables |= {"CELERY_BROKER_URL": f"{broker}/0", "CELERY_RESULT_BACKEND": f"{broker}/1"}
        variables |= {SUBSET_EVENTS: "1", "DAGSTER_EVENT_BATCH_SIZE": "500"}
        self.centre, self.port = Host(root / "centre", variables, stack), free_port()
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in ("DAGSTER_HOME", "DAGSTER_PG_URL"):
            patch.setenv(name, self.centre.variables[name])
        self.instance = stack.enter_context(dg.DagsterInstance.get())
        self.sites = [Site(root / name, variables, stack) for name in names]
        self._start_centre()

    def _start_centre(self):
        servers = [{"host": "127.0.0.1", "port": site.port, "location_name": site.name} for site in self.sites]
        workspace = {"load_from": [{"grpc_server": server} for server in servers]}
        (self.centre.folder / "workspace.yaml").write_text(to_yaml(workspace))
        for site in self.sites:
            wait_for_port(site.port, site.server)
        self.centre.start("daemon", "dagster-daemon", "run")
        wait_for_port(self.port, self.centre.start("webserver", "dagster-webserver", "--port", self.port))

    def start_sensor(self, site):
        query = "mutation($sensor: SensorSelector!) {startSensor(sensorSelector: $sensor) {__typename}}"
        answer = graphql(self.port, query, sensor=site.selector(sensorName="new_runs_and_labels"))
        assert answer == {"__typename": "Sensor"}

    def launch(self, site, job, config=None, tags=None):
        """As the UI does. Returns the run's id."""
        run = {"selector": site.selector(jobName=job), "runConfigData": config or {}}
        run["executionMetadata"] = {"tags": [{"key": key, "value": value} for key, value in (tags or {}).items()]}
        answer = graphql(self.port, LAUNCH, run=run)
        assert "run" in answer, answer
        return answer["run"]["id"]

    def succeeded(self, **filters):
        """The first such run, once it has."""
        run = wait_for(lambda: [each for each in self.instance.get_runs(dg.RunsFilter(**filters)) if each.is_finished])
        assert run[-1].is_success
        return run[-1]

    def workers_of(self, run_id):
        """The worker that took each step, in order."""
        events = self.instance.all_logs(run_id, of_type=dg.DagsterEventType.ENGINE_EVENT)
        notes = (event.dagster_event.engine_event_data.metadata for event in events)
        return [note["Celery worker"].value for note in notes if "Celery worker" in note]
