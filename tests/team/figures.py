"""The figures of docs/team.md: `python -m tests.team.figures [RUNS]`."""

import io
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, redirect_stdout
from datetime import timedelta
from pathlib import Path

import dagster as dg

from daydream_assets.demo.stories import populate
from daydream_assets.demo.world import World
from tests.team.cluster import Cluster
from tests.team.servers import postgres_program


def database_mb(cluster):
    command = [postgres_program("psql"), f"postgresql://{cluster.database}", "-Atc"]
    return int(subprocess.check_output([*command, "SELECT pg_database_size('postgres')"])) / 1e6


def measured(cluster, site, name, start):
    size, requests = database_mb(cluster), len(site.github.queries)
    run = cluster.succeeded(**start())
    (record,) = cluster.instance.get_run_records(dg.RunsFilter(run_ids=[run.run_id]))
    return (
        f"{name}: {record.end_time - record.start_time:.0f} s, {len(site.github.queries) - requests} GitHub queries, "
        f"{database_mb(cluster) - size:.1f} MB more in PostgreSQL"
    )


def figures(cluster, runs):
    (site,) = cluster.sites
    site.add_worker()
    site.github.world = World(site.folder, site.github.url, pace=timedelta(hours=1))
    populate(site.github.world, [f"acme/service{n}" for n in range(10)], runs, seed=1)
    site.github.publish()
    time.sleep(20)  # until the sensor takes every folder as whole
    yield measured(cluster, site, "sensor", lambda: cluster.start_sensor(site) or {"job_name": "sessions"})
    yield measured(cluster, site, "refresh", lambda: {"run_ids": [cluster.launch(site, "refresh")]})
    yield f"daydream-assets.db: {(site.folder / 'archive/daydream-assets.db').stat().st_size / 1e6:.1f} MB"


if __name__ == "__main__":
    with redirect_stdout(io.StringIO()), tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        lines = list(figures(Cluster(Path(root), stack, ["east"]), int(sys.argv[1]) if sys.argv[1:] else 2_000))
    print(*lines, sep="\n")
