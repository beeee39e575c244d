"""`dagster dev` from the checkout, through workspace.yaml."""

import subprocess

import pytest

from tests.support.checkout import ROOT
from tests.support.processes import free_port, graphql, running, wait_for_port

pytestmark = pytest.mark.external

DAY = 24 * 3600


def test_the_daemon_runs_the_schedule(demo):
    where, port = {"cwd": ROOT, "env": demo.environment | {"DAGSTER_HOME": str(demo.home)}}, free_port()
    subprocess.run(["dagster", "schedule", "start", "refresh_every_six_hours"], check=True, **where)
    (state,) = demo.instance.all_instigator_state()
    yesterday = state.instigator_data._replace(start_timestamp=state.instigator_data.start_timestamp - DAY)
    built = demo.corpus()
    (demo.root / "corpus/daydream.jsonl").unlink()
    demo.instance.update_instigator_state(state.with_data(yesterday))  # so that a tick is due
    with running(["dagster", "dev", "--port", port], demo.cwd / "dev.log", **where) as server:
        run = demo.run_after(lambda: wait_for_port(port, server))
        jobs = graphql(port, "{repositoriesOrError {... on RepositoryConnection {nodes {jobs {name}}}}}")
    assert (run.tags["dagster/schedule_name"], demo.corpus()) == ("refresh_every_six_hours", built)
    assert {job["name"] for job in jobs["nodes"][0]["jobs"]} >= {"refresh", "sessions", "dream"}
