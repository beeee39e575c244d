from datetime import datetime
from zoneinfo import ZoneInfo

import dagster as dg
import pytest
import yaml

from daydream_assets.defs.dreams import dream_definitions
from daydream_assets.defs.dreams.resources import dream_options
from daydream_assets.defs.settings import load_settings
from daydreamd.common.errors import DaydreamError


@pytest.fixture
def settings(tmp_path, monkeypatch):
    def save(**vaults):
        (tmp_path / "settings.yaml").write_text(yaml.safe_dump({"vaults": vaults}))
        monkeypatch.setenv("DAYDREAM_SETTINGS", str(tmp_path / "settings.yaml"))
        return dream_definitions(load_settings().vaults)

    return save


def launch(defs, key, config=None):
    result = defs.resolve_job_def("dream").execute_in_process(partition_key=key, run_config=config)
    made = [event.materialization for event in result.get_asset_materialization_events()]
    return {each.asset_key.path[0]: {name: entry.value for name, entry in each.metadata.items()} for each in made}


def test_with_no_settings_a_launch_chooses_the_adapter_and_backend(vault, tmp_path):
    config = {"adapter": {"kind": "obsidian", "path": str(vault)}, "backend": {"kind": "fake"}}
    config["night"] = {"n": 2, "embedder": "none"}
    resources = {name: {"config": fields} for name, fields in config.items()}
    made = launch(dream_definitions(load_settings().vaults), "2026-03-01|default", {"resources": resources})
    assert list(made) == ["notes", "pairs", "connections", "morning"]
    assert (made["notes"]["notes"], made["pairs"]["pairs"], made["connections"]["survivor"]) == (12, 2, 2)
    assert made["morning"]["morning"] == (tmp_path / "morning.md").read_text()


@pytest.mark.filterwarnings("error:Non-compliant tag keys")
def test_the_schedule_starts_stopped_and_keeps_every_option(settings, vault, model, tmp_path):
    options = {"backend": "openrouter", "model": "m", "critic": False, "exclude": ["subject0"], "n": 2}
    defs = settings(work={"path": "vault", "embedder": "none", "at": "1:30", "timezone": "Asia/Tokyo", **options})
    schedule = defs.resolve_schedule_def("nightly_work")
    assert (schedule.cron_schedule, schedule.default_status) == ("30 1 * * *", dg.DefaultScheduleStatus.STOPPED)
    when = datetime(2026, 3, 2, 1, 30, tzinfo=ZoneInfo("Asia/Tokyo"))
    with dg.build_schedule_context(scheduled_execution_time=when, repository_def=defs.get_repository_def()) as context:
        (request,) = schedule.evaluate_tick(context).run_requests
    assert request.partition_key == "2026-03-02|work"
    assert launch(defs, request.partition_key, request.run_config)["notes"]["excluded"] == 3
    assert [sent.body["model"] for sent in model.requests] == ["m", "m"]
    assert (tmp_path / "mornings/work.md").exists()


def test_later_stages_run_again_keep_the_nights_dreams_and_its_ticks(settings, vault, tmp_path):
    job = settings(work={"path": "vault", "backend": "fake", "embedder": "none", "n": 2}).resolve_job_def("dream")
    later = [dg.AssetKey(name) for name in ("pairs", "connections", "morning")]
    morning = tmp_path / "mornings/work.md"
    with dg.instance_for_test() as instance:
        night = {
            "partition_key": "2026-03-01|work",
            "instance": instance,
            "resources": {"io_manager": dg.FilesystemIOManager()},
        }
        job.execute_in_process(**night)
        morning.write_text(ticked := morning.read_text().replace("[ ] KEEP", "[x] KEEP", 1))
        job.execute_in_process(asset_selection=later, **night)
    assert morning.read_text() == ticked


def test_an_override_changes_only_what_it_names(settings, vault):
    defs = settings(work={"path": "vault", "backend": "ollama", "embedder": "none", "exclude": ["subject0"], "n": 1})
    resources = {"backend": {"config": {"kind": "fake"}}, "adapter": {"config": {"exclude": ["subject1"]}}}
    made = launch(defs, "2026-03-01|work", {"resources": resources})
    assert (made["notes"]["excluded"], made["pairs"]["pairs"]) == (6, 1)


@pytest.mark.parametrize(
    ("vaults", "named"),
    [
        ({"a": {"path": "x", "budget": 1}}, "budget"),
        ({name: {"path": name, "out": "m.md"} for name in "ab"}, "same `out`"),
    ],
)
def test_bad_settings_are_named(settings, vaults, named):
    with pytest.raises(DaydreamError, match=named):
        settings(**vaults)


def test_a_launch_with_no_path_says_so():
    with pytest.raises(DaydreamError, match="path"):
        dream_options("default")
