"""PostgreSQL and Redis. Their addresses hold a password, as a team's would."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import free_port, require, running, wait_for, wait_for_port

PASSWORD = "password-of-the-test-servers"


def postgres_program(name):
    """Debian keeps them off the PATH."""
    return require(shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None), name)


@contextmanager
def postgres(logs):
    """Yields its address."""
    initdb, port = postgres_program("initdb"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        owner = {"cwd": folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})  # it refuses to run as root
        if "user" in owner:
            shutil.chown(folder, owner["user"])
        subprocess.run([initdb, "data", "-U", "dagster", "-A", "trust", "-E", "UTF8", "--no-sync"], check=True, **owner)
        command = [postgres_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with running(command, logs / "postgres.log", signal.SIGQUIT, **owner):
            ready = [postgres_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "dagster"]
            wait_for(lambda: subprocess.call(ready) == 0)
            yield f"dagster:{PASSWORD}@127.0.0.1:{port}/postgres"


@contextmanager
def redis(logs):
    program, port = require(shutil.which("redis-server"), "redis-server"), free_port()
    command = [program, "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", PASSWORD]
    with running(command, logs / "redis.log", cwd=logs) as server:
        wait_for_port(port, server)
        yield f"redis://:{PASSWORD}@127.0.0.1:{port}"
