from pathlib import Path

import dagster as dg
import pytest

from tests.support.mining import Miner


@pytest.fixture
def home(team):
    (team.archive / "runs").mkdir(parents=True, exist_ok=True)
    return Path(team.run("ui", "--print-home", "--gh-spacing-sec", 0).out.strip())


@pytest.fixture
def instance(home):
    with dg.DagsterInstance.from_config(str(home)) as made:
        yield made


@pytest.fixture
def miner(team):
    return Miner(team)
