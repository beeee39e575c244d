"""What `daydream ui` tells someone who has only notes."""

import socket

import pytest


@pytest.mark.parametrize(
    ("settings", "job"),
    [
        ("vaults: {work: {path: notes}}", "dream"),
        ("{vaults: {work: {path: notes}}, archive: {archive_dir: mistyped}}", "refresh"),
        ("{vaults: {work: {path: notes}}, mine: {repositories: [acme/shop]}}", "refresh"),
    ],
)
def test_it_points_to_the_job_that_the_settings_are_for(team, monkeypatch, settings, job):
    monkeypatch.delenv("DAYDREAM_ARCHIVE_DIR", raising=False)
    monkeypatch.setenv("HOME", str(team.root / "empty"))
    monkeypatch.setattr("daydream_assets.cli.ui._serve", lambda port: None)
    (home := team.root / "dagster").mkdir()
    (home / "settings.yaml").write_text(settings)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    told = team.run("ui", "--home", home, "--port", port).err
    assert (f"/jobs/{job}" in told, "archive" in told.replace(str(home), "")) == (True, job == "refresh")
    assert (team.run("ui", "--home", home, "--print-home").status == 0) == (job == "dream")
