import pytest

from daydream_assets.defs.settings import load_settings
from tests.daydream_assets.defs.dreams.conftest import WORK


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (WORK | {"budget": 1}, "vault other, budget"),
        (WORK | {"at": "3am"}, 'at: 3am is not a time of day. Write hours and minutes, such as "03:00"'),
        (WORK | {"at": 3}, "3 is not a time of day"),
        (WORK | {"timezone": "Asia"}, "Asia is not a time zone"),
        (None, "needs the `path`"),
        ("~/notes", "needs the `path`"),
    ],
)
def test_a_faulty_vault_says_why_wherever_it_shows(dagster, options, named):
    dagster.settle(work=WORK, other=options)
    assert named in dagster.launch(vault="other").why
    assert named in dagster.defs.resolve_schedule_def("nightly_other").description
    assert named in dagster.defs.resolve_job_def("dream").description


def test_the_other_vaults_run(dagster):
    dagster.settle(**{"typo": WORK | {"budget": 1}, "my notes": WORK, "a-b": WORK, "a_b": WORK})
    assert [dagster.launch(vault=name).success for name in ("a-b", "a_b")] == [True, True]
    assert len(dagster.defs.get_repository_def().schedule_defs) == 3
    assert dagster.defs.resolve_schedule_def("nightly_a_b").description == "A night for the vault a-b."
    assert "'my notes' cannot be a vault's name. Use only" in dagster.defs.resolve_job_def("dream").description


def test_vaults_with_no_names_leave_the_other_settings_whole(dagster):
    dagster.file.write_text("vaults: [~/notes]\narchive: {archive_dir: /archive}")
    settings = load_settings()
    assert settings.archive.archive_dir == "/archive"
    assert ["must give each vault a name" in vault.why for vault in settings.vaults.values()] == [True]


@pytest.mark.parametrize("spelling", ["vault/../m.md", "link/m.md", "M.md", "~/m.md"])
def test_two_vaults_cannot_share_a_morning(dagster, tmp_path, monkeypatch, model, spelling):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to(tmp_path)
    dagster.settle(a=WORK | {"out": "m.md"}, b=WORK | {"out": spelling})
    assert all("same `out`" in dagster.launch(vault=name).why for name in "ab")
    assert model.requests == []


def test_a_launch_cannot_take_another_vaults_morning(dagster):
    dagster.settle(work=WORK, other=WORK)
    assert "same `out`" in dagster.launch(night={"out": "mornings/other.md"}).why
