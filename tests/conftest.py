import gc
import os
import threading

import pytest

from tests.support.github.server import GitHub
from tests.support.providers import KEY, StandIn
from tests.support.team import Team, environment


def pytest_configure():
    """Workers, and the commands that tests start, inherit these."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of them compiles Dagster anew
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # there is a worker a core, and idle BLAS threads spin


def pytest_runtest_logstart():
    """What outlives a test is mostly libraries, which each full collection would walk again."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path) as server:
        yield server


@pytest.fixture
def world(github):
    return github.world


@pytest.fixture
def team(github, tmp_path, monkeypatch):
    for name, value in environment(github, tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return Team(github, tmp_path)


@pytest.fixture
def server(monkeypatch):
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        for variable in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENROUTER_BASE_URL", "OLLAMA_HOST"):
            monkeypatch.setenv(variable, stand_in.url)
        for variable in ("ANTHROPIC_API_KEY", "OPENROUTER_API_KEY"):
            monkeypatch.setenv(variable, KEY)
        yield stand_in
        stand_in.shutdown()
