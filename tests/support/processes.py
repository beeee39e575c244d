"""Processes for tests: servers on loopback, and commands on a terminal."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

PATIENCE_SECONDS = 300


def require(found, what):
    """CI installs everything, so there an absence is a fault."""
    if not found:
        (pytest.fail if os.environ.get("DAYDREAM_TEST_NO_SKIPS") else pytest.skip)(f"{what} is missing")
    return found


def chromium():
    return require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")


def ollama_host():
    return require(os.environ.get("DAYDREAMD_TEST_OLLAMA"), "The Ollama server that .ci/ollama starts")


def environment(home, **more):
    """Nothing of the real user's is in reach."""
    return {"HOME": str(home), "PATH": str(Path(sys.executable).parent), "DAGSTER_DISABLE_TELEMETRY": "1", **more}


def on_a_terminal(*arguments, stream):
    """What `python arguments` draws when that stream, "stdout" or "stderr", is a terminal."""
    ours, theirs = os.openpty()
    process = subprocess.Popen([sys.executable, *arguments], env=os.environ | {"TERM": "xterm"}, **{stream: theirs})
    os.close(theirs)
    drawn = b""
    with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # raised once the other end closes
        while chunk := screen.read(4096):
            drawn += chunk
    assert process.wait() == 0, drawn
    return drawn.decode()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.5)
    return found


def wait_for_port(port, server):
    def listening():
        assert server.poll() is None, f"{server.args} ended"
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listening)


@contextmanager
def running(command, log, stop=signal.SIGKILL, **options):
    """In a process group of its own, which ends with it."""
    with log.open("a") as file:
        process = subprocess.Popen(
            [*map(str, command)], stdout=file, stderr=subprocess.STDOUT, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, stop)
        process.wait()
        print(f"{log.name}:\n{log.read_text()[-4000:]}")  # pytest shows it after a failure


def graphql(port, query, **variables):
    """The one field that the query asks for."""
    body = {"query": query, "variables": variables}
    answer = httpx.post(f"http://127.0.0.1:{port}/graphql", json=body, timeout=PATIENCE_SECONDS, trust_env=False).json()
    assert "errors" not in answer, answer
    (field,) = answer["data"].values()
    return field
