"""A reviewer and a judge behind a stand-in for a paid provider, from the command line and as an asset."""

import json

import pytest

from daydream_assets.corpus.export.answers import write_answer
from daydream_assets.corpus.export.rows import Remark
from daydream_assets.definitions import defs
from daydream_assets.demo.stories import populate
from tests.daydream_assets.evaluation.reviews import MIXED, TIMEOUT, TRUE, counts, evaluate, lines, score, write_export
from tests.support.launching import materialize, set_section, shown
from tests.support.providers import chat
from tests.support.team import read_jsonl

MODEL = ("--backend", "openrouter", "--model", "vendor/model", "--json")
JUDGE = ("--judge", "openrouter", "--judge-model", "vendor/model", "--json")
IN_OTHER_WORDS = Remark("shop/feed.py", 12, "This can hang", "Nothing limits how long it waits.")


def answering(answers):
    return lambda prompt: answers[prompt.removeprefix("Review ")]


def test_a_model_is_paid_for_once(team, export, provider):
    provider.replies = answering(TRUE)
    first, second = (evaluate(team, *MODEL).json for _ in range(2))
    assert (counts(first)["recall"], counts(first)["noise"], first["cost_usd"]) == ((3, 3), (0, 2), 0.04)
    assert (second, len(provider.requests)) == (first | {"cost_usd": 0}, 4)


def test_a_failed_or_cut_off_call_costs_only_its_row(team, export, provider):
    failures = {"orders": (400, {"error": {"message": "too long"}}), "tidy": chat(TRUE["tidy"], finish="length")}
    provider.replies = answering(TRUE | failures)
    summary = evaluate(team, *MODEL).json
    assert [counts(summary)[name] for name in ("recall", "noise", "unreadable")] == [(1, 1), (0, 1), (0, 2)]
    assert "too long" in summary["not_scored"]["orders"]
    assert "cut off" in summary["not_scored"]["tidy"]


def test_a_run_that_the_budget_stopped_goes_on_from_there(team, export, provider):
    provider.replies = answering(TRUE)
    stopped = evaluate(team, *MODEL, "--budget-usd", 0.025)
    assert (stopped.json["scored"], "The budget of $0.025 allows no further call" in stopped.err) == (2, True)
    assert (evaluate(team, *MODEL).json["scored"], len(provider.requests)) == (4, 4)


def test_a_bad_key_fails_the_run_after_one_call(team, export, provider):
    provider.script((401, {"error": {"message": "Invalid API key"}}))
    result = evaluate(team, *MODEL)
    assert (result.status, "Invalid API key" in result.err, len(provider.requests)) == (1, True, 1)


def test_the_judge_matches_what_the_words_do_not(team, export, provider):
    provider.replies = lambda prompt: 'Here: {"same": {"0": 0, "1": "0", "2": null}}'
    answers = {"feed": write_answer([IN_OTHER_WORDS] * 3), "orders": write_answer([TIMEOUT])}
    assert counts(score(team, answers, "--json").json)["recall"] == (0, 3)
    judged = counts(score(team, answers, *JUDGE).json)
    assert [judged[name] for name in ("recall", "duplicates", "unmatched")] == [(1, 3), (1, 4), (2, 4)]
    (request,) = provider.requests  # the other answer names no file that has a known finding
    assert TIMEOUT.title in json.dumps(request.body)


@pytest.mark.parametrize("reply", ["I cannot say.", '{"same": {}}', '{"same": {"0": 7}}', '{"same": [0]}'])
def test_a_judge_that_makes_no_sense_costs_only_its_row(team, export, provider, reply):
    provider.replies = lambda prompt: reply
    summary = score(team, TRUE | {"orders": TRUE["tidy"]}, *JUDGE).json
    assert (summary["scored"], summary["not_scored"]) == (3, {"feed": "The judge's reply could not be read."})


def test_the_asset_calls_a_model_only_when_one_is_named(team, instance, home, provider):
    write_export(home / "corpus/export")
    provider.replies = answering(TRUE)
    materialize(instance, ["evaluation"])
    assert "No reviewer is named" in shown(instance, "evaluation")["skipped"]
    set_section(home, evaluate={"backend": "openrouter", "model": "vendor/model"})
    materialize(instance, ["evaluation"], evaluation={"backend": "none"})
    (team.root / "mixed.jsonl").write_text(lines(MIXED), encoding="utf-8")
    materialize(instance, ["evaluation"], evaluation={"answers": "mixed.jsonl"})
    assert (shown(instance, "evaluation")["recall"], provider.requests) == (0.333, [])
    materialize(instance, ["evaluation"])
    assert [shown(instance, "evaluation")[name] for name in ("recall", "scored", "cost_usd")] == [1, 4, 0.04]


def test_the_asset_fails_when_it_scored_under_half_of_the_diffs(team, instance, home):
    write_export(home / "corpus/export")
    (team.root / "one.jsonl").write_text(lines({"feed": TRUE["feed"]}), encoding="utf-8")
    result = materialize(instance, ["evaluation"], check=False, evaluation={"answers": "one.jsonl"})
    failure = result.failure_data_for_node("evaluation").user_failure_data
    assert failure.description.startswith("Under half of the diffs were scored")
    assert [failure.metadata[name].value for name in ("scored", "not_scored")] == [1, 3]


def test_the_asset_scores_the_export_of_its_own_launch(team, world, instance):
    populate(world, ["acme/shop"], runs=4, seed=1)
    team.harvest()
    options = {"export": {"out": "elsewhere/export"}, "evaluation": {"backend": "fake", "split": "train"}}
    materialize(instance, ["export", "evaluation"], **options)
    made = shown(instance, "evaluation")
    assert made["scored"] == len(read_jsonl(team.root / "elsewhere/export/prompt/train.jsonl"))
    assert made["path"].startswith(str(team.root / "elsewhere/evaluations"))


@pytest.mark.parametrize("job", ["refresh", "sessions"])
def test_no_automatic_run_evaluates(job):
    assert "evaluation" not in defs.resolve_job_def(job).graph.node_names()
