"""Two sites on one instance, with real PostgreSQL, Redis and Celery workers."""

import os
import shutil
import signal
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import dagster as dg
import pytest

from daydream_assets.defs.internals import RANGE_END, RANGE_START
from daydream_assets.demo.stories import populate
from tests.support.processes import wait_for
from tests.support.team import TOKEN
from tests.team.cluster import Cluster
from tests.team.servers import PASSWORD, postgres_program

pytestmark = [pytest.mark.external, pytest.mark.xdist_group("cluster")]  # one worker, since they share servers

SLUGS = {"east": ["acme/shop"], "west": ["acme/shop", "acme/warehouse"]}  # so some session ids are in both


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        made = Cluster(tmp_path_factory.mktemp("team"), stack, SLUGS)
        for site in made.sites:
            site.add_worker()
            site.truth = populate(site.github.world, SLUGS[site.name], runs=12, seed=2)
            site.github.publish()
            site.alone = site.on_one_machine(shutil.copytree(site.folder / "archive", site.folder / "copy"))
            made.start_sensor(site)
        for site in made.sites:
            site.first_run = made.succeeded(tags={"dagster/code_location": site.name})
        yield made


@pytest.fixture
def east(cluster):
    return cluster.sites[0]


def test_each_sensor_has_its_own_archive_built_by_its_own_workers_as_on_one_machine(cluster):
    for site in cluster.sites:
        assert set(cluster.workers_of(site.first_run.run_id)) == {f"1@{site.name}"}
        assert site.corpus.read_bytes() == site.alone != b""
        assert site.corpus.with_name("lineage.json").exists()


def test_the_sites_session_keys_do_not_mix(cluster):
    east, west = (site.truth.keys() for site in cluster.sites)
    assert east & west
    assert east != west
    for site in cluster.sites:
        assert set(cluster.instance.get_dynamic_partitions(f"session_{site.name}")) == site.truth.keys()
        assert cluster.instance.get_materialized_partitions(dg.AssetKey([site.name, "label"])) == site.truth.keys()


def test_a_vault_is_dreamed_over_on_its_own_host(cluster):
    east, west = cluster.sites
    run_id = cluster.launch(west, "dream", tags={"dagster/partition": f"{datetime.now(UTC).date()}|work"})
    cluster.succeeded(run_ids=[run_id])
    assert cluster.workers_of(run_id) == ["1@west"] * 5
    assert "[ ] KEEP" in (west.folder / "mornings/work.md").read_text()
    assert [host.folder.name for host in (cluster.centre, east, west) if any(host.folder.rglob("units.jsonl"))] == [
        "west"
    ]


@contextmanager
def held_in_harvest(cluster, site):
    """Yields a run, and the worker that waits for GitHub in its first step."""
    asked, let_go, keys = threading.Event(), threading.Event(), sorted(site.truth)
    site.github.api_fault = lambda _: asked.set() or (let_go.wait() and None)
    site.corpus.unlink()
    config = {"ops": {"harvest": {"config": {"refresh": True}}, "corpus": {"config": {"out": str(site.corpus)}}}}
    run_id = cluster.launch(site, "sessions", config, {RANGE_START: keys[0], RANGE_END: keys[-1]})
    try:
        wait_for(asked.is_set)
        yield run_id, cluster.workers_of(run_id)[0]
    finally:
        let_go.set()


def test_a_run_is_retried_when_its_steps_process_is_killed(cluster, east):
    with held_in_harvest(cluster, east) as (run_id, worker):
        os.kill(int(subprocess.check_output(["pgrep", "-P", str(east.workers[worker].pid)])), signal.SIGKILL)
    cluster.succeeded(tags={"dagster/parent_run_id": run_id})
    assert east.corpus.read_bytes() == east.alone


def test_a_run_is_finished_by_the_other_worker_when_one_is_killed(cluster, east):
    east.add_worker()
    with held_in_harvest(cluster, east) as (run_id, worker):
        os.killpg(east.workers[worker].pid, signal.SIGKILL)
    a_day_passes = f"UPDATE runs SET start_time = start_time - 86400 WHERE run_id = '{run_id}'"
    subprocess.run([postgres_program("psql"), f"postgresql://{cluster.database}", "-c", a_day_passes], check=True)
    retry = cluster.succeeded(tags={"dagster/parent_run_id": run_id})
    assert set(cluster.workers_of(retry.run_id)) == east.workers.keys() - {worker}
    assert east.corpus.read_bytes() == east.alone


def test_no_password_or_token_is_stored_or_logged(cluster):
    dump = subprocess.check_output([postgres_program("pg_dump"), f"postgresql://{cluster.database}"], text=True)
    logs = "".join(log.read_text() for log in cluster.centre.folder.parent.glob("*/*.log"))
    assert "session_east" in dump
    assert [secret for secret in (PASSWORD, TOKEN) if secret in dump + logs] == []
