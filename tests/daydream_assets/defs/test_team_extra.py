"""Without the `team` extra."""

import sys

import dagster as dg
import pytest

from daydream_assets import cli
from daydream_assets.defs.deployment.sites import TEAM_MODULES, placed
from daydream_assets.errors import DaydreamError
from tests.team.cluster import INSTANCE, SETTINGS


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for module in TEAM_MODULES:
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setenv("DAYDREAM_SETTINGS", str(tmp_path / "settings.yaml"))
    monkeypatch.delenv("DAYDREAM_ARCHIVE_DIR", raising=False)
    (tmp_path / "settings.yaml").write_text(SETTINGS)
    (tmp_path / "dagster.yaml").write_text(INSTANCE)


def test_a_site_names_the_install_command():
    with pytest.raises(DaydreamError, match="uv sync --extra team"):
        placed(dg.Definitions(assets=[], asset_checks=[], jobs=[], sensors=[]))


def test_postgresql_storage_names_the_install_command(tmp_path, capsys):
    assert cli.run(["ui", "--home", str(tmp_path), "--print-home"]) == 1
    assert "uv sync --extra team" in capsys.readouterr().err
