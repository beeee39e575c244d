from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from daydream_assets.defs.dreams import dream_definitions
from daydream_assets.defs.settings import load_settings
from tests.daydreamd.conftest import cli, dream, home, model, vault
from tests.support.yaml_text import to_yaml

__all__ = ["cli", "dream", "home", "model", "vault"]

WORK = {"path": "vault", "backend": "openrouter", "model": "m", "pairing": "local", "n": 3, "concurrency": 1}


def day(offset=0):
    return f"{datetime.now(UTC) + timedelta(offset):%Y-%m-%d}"


class Launched:
    def __init__(self, result):
        self.success = result.success
        made = [event.materialization for event in result.get_asset_materialization_events()]
        self.made = {each.asset_key.path[0]: {name: e.value for name, e in each.metadata.items()} for each in made}
        self.errors = {event.step_key: event.step_failure_data.error for event in result.get_step_failure_events()}
        self.why = "".join(error.message for error in self.errors.values())


class Deployment:
    """One instance and one settings file, over many launches."""

    def __init__(self, instance, file):
        self.instance, self.file = instance, file

    def settle(self, **vaults):
        self.file.write_text(to_yaml({"vaults": vaults}))
        self.defs = dream_definitions(load_settings().vaults)

    def launch(self, *assets, job="dream", vault="work", date=None, tags=None, **resources):
        result = self.defs.resolve_job_def(job).execute_in_process(
            {"resources": {name: {"config": fields} for name, fields in resources.items()}},
            instance=self.instance,
            partition_key=f"{date or day()}|{vault}" if job == "dream" else None,
            asset_selection=[*map(dg.AssetKey, assets)] or None,
            raise_on_error=False,
            tags=tags,
        )
        return Launched(result)


@pytest.fixture
def dagster(tmp_path, monkeypatch, vault, model):
    monkeypatch.setenv("DAYDREAM_SETTINGS", str(tmp_path / "settings.yaml"))
    monkeypatch.setenv("PATH", str(tmp_path / "no programs"))  # the default backend must find no `claude`
    with dg.DagsterInstance.ephemeral() as instance:
        deployment = Deployment(instance, tmp_path / "settings.yaml")
        deployment.settle(work=WORK)
        yield deployment


@pytest.fixture
def morning(tmp_path):
    return tmp_path / "mornings/work.md"
