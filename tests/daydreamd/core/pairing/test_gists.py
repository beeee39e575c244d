import json
import os

import pytest

from daydreamd.backends import load_backend
from tests.daydreamd.core.pairing.conftest import numbered_notes, numbers_in
from tests.support.providers import canned, chat


def test_a_note_is_sent_once_and_again_only_when_edited(night, provider, vault):
    first = night()
    assert (provider.notes_sent(), len(provider.prompts["gists"])) == (list(range(12)), 1)
    assert "Every note that is not held back is sent once" in first.err
    assert "12 notes were sent for gists" in (vault.parent / "morning.md").read_text()
    provider.forget()
    (vault / "subject1/note5.md").rename(vault / "subject1/note55.md")
    assert ("sent once" in night().err, provider.notes_sent()) == (False, [])
    with (vault / "subject0/note4.md").open("a") as note:
        note.write(" One more thought.")
    night()
    assert provider.notes_sent() == [4]


def test_the_cheap_model_writes_them_unless_another_is_named(cli, vault, provider):
    backend, night = load_backend("openrouter"), ("dream", vault, "--backend", "openrouter", "--n", 1)
    cli(*night)
    assert (provider.models["gists"], provider.models["scout"]) == (backend.cheap_model, backend.default_model)
    cli(*night, "--model", "other")
    assert len(provider.prompts["gists"]) == 1
    cli(*night, "--cards-model", "small")
    assert provider.models["gists"] == "small"


def test_canned_gists_never_reach_a_real_scout(cli, night, provider, vault):
    cli("dream", vault, "--backend", "fake")
    night()
    assert provider.notes_sent() == list(range(12))


def test_a_big_vault_is_covered_newest_first_with_half_the_budget(night, provider, tmp_path):
    big = numbered_notes(tmp_path / "big", 60)
    for number, note in enumerate(sorted(big.rglob("*.md"), key=lambda note: int(note.stem[4:]))):
        os.utime(note, (0, 1e9 + number))
    provider.replies["gists"] = lambda prompt: chat(canned(prompt), cost=0.2)
    result = night("--budget-usd", 1, "--concurrency", 1, path=big)
    assert (sorted(provider.notes_sent()), [row["status"] for row in result.rows]) == (
        list(range(20, 60)),
        ["survivor"] * 3,
    )
    provider.forget()
    night("--budget-usd", 1, path=big)
    assert provider.notes_sent() == list(range(20))


@pytest.mark.parametrize(
    "reply", ["Sorry?", '{"gists": [3, {"note": 99}]}', chat("{", "length"), chat("", "content_filter"), (400, {})]
)
def test_a_note_that_spoils_its_call_ends_up_alone(night, provider, tmp_path, reply):
    big = numbered_notes(tmp_path / "big", 24)
    provider.replies["gists"] = lambda prompt: reply if 7 in numbers_in(prompt) else canned(prompt)
    results = [night(path=big) for _ in range(4)]
    assert [(result.status, len(result.rows)) for result in results] == [(0, 3)] * 4
    assert "While scouting: " in results[0].err
    assert provider.notes_sent().count(7) == 3
    assert numbers_in(provider.prompts["scout"][-1]) == [number for number in range(24) if number != 7]


def test_a_bare_list_will_do_and_a_secret_in_it_goes_no_further(night, provider):
    token = "ghp_" + "a1B2c3" * 6

    def bare(prompt):
        gists = [each | {"note": str(each["note"]), "pattern": token} for each in json.loads(canned(prompt))["gists"]]
        return f"Here:\n```json\n{json.dumps(gists)}\n```"

    provider.replies["gists"] = bare
    night()
    assert (len(numbers_in(provider.prompts["scout"][0])), token in provider.prompts["scout"][0]) == (12, False)


def test_a_dry_run_says_what_would_be_sent_and_contacts_nobody(cli, vault, provider):
    result = cli("dream", vault, "--backend", "anthropic", "--dry-run", "--n", 3)
    assert "12 notes are to be sent for gists (estimated cost: $0." in result.out
    assert "local: Both mention qx-7310" in result.out
    poor = cli("dream", vault, "--backend", "anthropic", "--dry-run", "--budget-usd", 0)
    assert "12 notes get no gist tonight" in poor.out
    assert provider.requests == []


def test_local_pairing_sends_only_the_notes_that_it_pairs(night, provider):
    result = night("--pairing", "local", n=1)
    assert (provider.prompts["gists"], provider.prompts["scout"], "gists" in result.err) == ([], [], False)
