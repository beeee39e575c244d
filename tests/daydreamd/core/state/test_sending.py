"""A night that names no backend sends text only where, and as sparingly as, the last one did."""

import pytest

from tests.support.vaults import Writer, write

LOCAL = ("--backend", "openai", "--model", "m", "--pairing", "local", "--n", 1)


@pytest.fixture(autouse=True)
def no_claude(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "no programs"))


@pytest.mark.parametrize("name", ["vault", "renamed"])
def test_a_plain_night_keeps_the_backend_its_model_and_the_pairing(cli, vault, model, name):
    cli("dream", vault, *LOCAL)
    cli("dream", vault, "--backend", "fake", "--pairing", "scout")
    result = cli("dream", vault.rename(vault.with_name(name)), "--n", 1)
    assert (result.status, "As last time: --pairing local --backend openai --model m" in result.err) == (0, True)
    assert [sent.body["model"] for sent in model.requests] == ["m"] * 4


def test_a_named_backend_wins_and_takes_no_model_from_the_last(cli, vault, model):
    cli("dream", vault, *LOCAL)
    told = cli("dream", vault, "--backend", "openrouter", "--n", 1).err
    assert ("As last time: --pairing local\n" in told, "Text goes to OpenRouter" in told) == (True, True)
    assert model.requests[-1].body["model"] != "m"
    assert "sent for gists" in cli("dream", vault, "--pairing", "scout", "--dry-run").out


def test_it_stops_if_that_backend_now_leads_elsewhere(cli, vault, model, server, monkeypatch):
    cli("dream", vault, *LOCAL)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other")
    for command in ("dream", "mcp"):
        result = cli(command, vault)
        assert (result.status, "/other, so nothing was sent" in result.err, len(model.requests)) == (1, True, 2)
    assert cli("dream", vault, *LOCAL).status == cli("dream", vault, "--n", 1).status == 0


def test_a_new_vault_goes_to_no_provider_that_the_others_never_had(cli, vault, model, tmp_path):
    other = write(tmp_path / "other", Writer(3).vault(4, subjects=2)[0])
    cli("dream", vault, "--backend", "fake")
    assert "claude" in cli("dream", other, "--dry-run").err
    cli("dream", vault, *LOCAL)
    assert "Text goes to the OpenAI-compatible server" in cli("dream", other, "--dry-run").err
