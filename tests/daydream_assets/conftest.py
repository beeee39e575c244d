import shutil
from pathlib import Path

import dagster as dg
import pytest

from daydream_assets.defs.deployment.instance import INSTANCE, usual_home
from tests.support.mining import Miner


@pytest.fixture(scope="session")
def empty_instance(tmp_path_factory):
    """Dagster takes far longer to make its tables than they take to copy."""
    folder = tmp_path_factory.mktemp("instance")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAGSTER_HOME", str(folder))
        dg.DagsterInstance.local_temp(str(folder), overrides=INSTANCE).dispose()
    return folder


@pytest.fixture
def home(team, empty_instance):
    (team.archive / "runs").mkdir(parents=True, exist_ok=True)
    shutil.copytree(empty_instance, usual_home(team.archive))
    return Path(team.run("ui", "--print-home", "--gh-spacing-sec", 0).out.strip())


@pytest.fixture
def instance(home):
    with dg.DagsterInstance.from_config(str(home)) as made:
        yield made


@pytest.fixture
def miner(team):
    return Miner(team)
