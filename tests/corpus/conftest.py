import pytest

from tests.corpus.team import Team, environment
from tests.standin.server import GitHub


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
