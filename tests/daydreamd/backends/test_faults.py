import sqlite3

import pytest

from daydreamd.backends import BackendError, Caller, Fatal, Transient, load_backend
from daydreamd.core.state.reopening import reopen_blameless_pairs
from tests.daydreamd.backends.asking import kind_of_failure
from tests.support.providers import canned


def error(status, message):
    return status, {"error": {"code": status, "message": message}}


@pytest.mark.parametrize(
    ("backend", "reply", "kind"),
    [
        ("anthropic", error(400, "Your credit balance is too low to access the Anthropic API."), Fatal),
        ("anthropic", error(400, "You have reached your specified API usage limits."), Fatal),
        ("anthropic", error(400, "This organization has been disabled."), Fatal),
        ("anthropic", error(429, "enforced_spend_limit_reached"), Fatal),
        ("anthropic", error(400, "prompt is too long: 250000 tokens"), BackendError),
        ("openrouter", error(403, "Key limit exceeded (monthly limit)"), Fatal),
        ("openrouter", error(400, "vendor/nope is not a valid model ID"), Fatal),
        ("openrouter", error(403, "Your input was flagged: my billing login"), BackendError),
        ("openrouter", (200, error(402, "Insufficient credits")[1]), Fatal),
        ("openai", error(429, "insufficient_quota"), Fatal),
        ("openai", error(429, "organization_usage_limit_exceeded"), Fatal),
        ("openai", error(429, "Rate limit reached. Add a payment method under billing."), Transient),
        ("openai", error(403, "Country, region, or territory not supported"), Fatal),
        ("openai", error(400, "the request exceeds the available context size"), BackendError),
        ("openai", (302, "Sign in to the hotel's network"), Fatal),
    ],
)
def test_a_providers_error_is_laid_at_the_right_door(server, backend, reply, kind):
    server.script(reply)
    assert kind_of_failure(backend) is kind


def test_another_packages_backend_stops_on_an_account_fault_and_is_sent_no_schema():
    class Plain:
        name = "plain"

        def complete(self, prompt, *, model):
            raise RuntimeError("Invalid API key")

    with pytest.raises(Fatal, match="Invalid API key"):
        Caller(Plain()).ask("Hi", model="m", schema={"type": "object"}, max_output_tokens=9)


def test_an_address_with_no_scheme_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost/v1")
    with pytest.raises(Fatal, match="not a server's address"):
        Caller(load_backend("openai")).ask("Hi", model="m")


def nights_with(dream, model, *failures):
    """Two nights of three pairs, whose first pairs fail. Gives those pairs, and the last night's result."""
    for _ in range(2):
        pairs = dream("--dry-run", "--json").pairs
        replies = iter([*failures, *["NONE"] * 3])
        model.generate = lambda prompt, replies=replies: next(replies)
        result = dream("--json", "--concurrency", 1)
    return pairs[: len(failures)], result


def test_a_night_that_is_mostly_rejected_fails_and_closes_none_of_those_pairs(dream, model):
    failed, result = nights_with(dream, model, *[error(400, "Computer says no")] * 2)
    assert (result.status, dream("--dry-run", "--json").pairs[:2]) == (1, failed)
    assert "2 of 3 pairs failed" in result.err
    assert "Computer says no" in result.err


def test_a_network_that_never_comes_back_fails_the_night(dream, model):
    model.generate = lambda prompt: error(503, "No route") if model.asked[2:] else canned(prompt)
    result = dream("--concurrency", 1)
    assert (result.status, "No route" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("cause", "reopened"), [("Your credit balance is too low", True), ("prompt is too long", False)]
)
def test_a_pair_closed_for_the_accounts_fault_is_reopened(dream, model, home, cause, reopened):
    (failed,), _ = nights_with(dream, model, error(400, "CAUSE"))
    assert failed not in dream("--dry-run", "--json").pairs
    for file in home.glob("runs/*/outcomes.jsonl"):
        file.write_text(file.read_text().replace("CAUSE", cause))
    db = sqlite3.connect(home / "ledger.db", isolation_level=None)
    reopen_blameless_pairs(db)
    db.close()
    assert (failed in dream("--dry-run", "--json").pairs) == reopened
