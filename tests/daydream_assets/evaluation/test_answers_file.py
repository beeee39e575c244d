import hashlib
import json
from pathlib import Path

import pytest

from daydream_assets.corpus.export.answers import NO_FINDINGS, write_answer
from daydream_assets.demo.stories import populate
from tests.daydream_assets.evaluation.reviews import MIXED, TIMEOUT, TRUE, counts, evaluate, lines, score, write_export
from tests.support.team import read_jsonl

MIXED_COUNTS = {
    "recall": (1, 3),
    "rejected_repeated": (1, 1),
    "unmatched": (2, 5),
    "duplicates": (1, 5),
    "noise": (1, 2),
    "unreadable": (1, 4),
}
TEN = {f"diff-{n}": ([TIMEOUT], []) for n in range(10)}


def test_the_sft_answers_of_a_real_export_are_a_perfect_reviewer(team, world):
    populate(world, ["acme/shop"], runs=12, seed=1)
    team.harvest()
    team.run("corpus", "export", "--out", "export")
    answers = {row["id"]: row["completion"] for row in read_jsonl(team.root / "export/sft/train.jsonl")}
    summary = score(team, answers, "--split", "Train", "--json").json
    assert (summary["recall"]["share"], summary["unmatched"]["share"], summary["unreadable"]["share"]) == (1, 0, 0)
    assert team.run("corpus", "verify", "export").status == 0


def test_the_results_keep_each_answer_with_its_matches_and_the_exports_hash(team, export):
    summary = score(team, MIXED, "--json").json
    kept = json.loads(Path(summary["out"]).read_bytes())
    assert counts(summary) == MIXED_COUNTS
    assert kept["export_sha256"] == hashlib.sha256((export / "prompt/test.jsonl").read_bytes()).hexdigest()
    assert {row["id"]: row["answer"] for row in kept["rows"]} == MIXED
    matches = kept["rows"][0]["matches"]
    assert [each["kind"] for each in matches] == ["accepted", "duplicate", "rejected", "unmatched"]
    assert matches[0]["known"]["title"] == TIMEOUT.title
    assert "1/3 = 33.3% [0, 100]" in score(team, MIXED).out


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + lines(MIXED).replace("\n", "\r\n"),
        "\n \n" + lines(MIXED).replace("\n", "\n\n").rstrip(),
        lines(dict(reversed(MIXED.items()))) * 2,
        lines(MIXED).replace('"1234"', '1234, "seconds": 2'),
        lines({id_: [{"role": "assistant", "content": text}] for id_, text in MIXED.items()}),
    ],
    ids=["bom and crlf", "blank lines", "twice and reversed", "a number and an extra key", "messages"],
)
def test_a_file_saved_another_way_scores_the_same(team, export, text):
    assert counts(score(team, text, "--json").json) == MIXED_COUNTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(TRUE | {"other": "Hm"}), "line 5: the test split has no row with the id 'other'"),
        (lines(TRUE) + lines(MIXED), "lines 1 and 5 give different answers for 'feed'"),
        (lines(TRUE).replace('"answer"', '"completion"'), "line 1: Object missing required field `answer`"),
        (lines(TRUE)[:-9], "line 4: Input data was truncated"),
        ("[" + lines(TRUE), 'Each line must be like {"id"'),
        ("", "No diff was scored"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(team, export, text, cause):
    result = score(team, text)
    assert (result.status, cause in result.err, (team.root / "evaluations").exists()) == (1, True, False)


def test_a_missing_answer_is_not_silence(team, export):
    result = score(team, {"feed": TRUE["feed"], "orders": None, "1234": NO_FINDINGS}, "--json")
    assert [counts(result.json)[name] for name in ("recall", "noise")] == [(1, 1), (0, 1)]
    assert "orders, tidy: no answer in answers.jsonl" in result.err


def test_a_few_answers_give_no_rate_and_fail(team):
    write_export(team.root / "export", TEN)
    few = dict.fromkeys(list(TEN)[:4], write_answer([TIMEOUT]))
    shown, summary = score(team, few), json.loads(score(team, few, "--json").out)
    assert (shown.status, shown.out.startswith("No result: answers was scored on only 4 of the 10")) == (1, True)
    assert summary["recall"] == {"hits": 4, "of": 4, "share": None, "interval": None}
    assert "too few to compare" in evaluate(team, "--backend", "fake", "--against", summary["out"]).err


def test_recall_is_bounded_by_what_was_not_scored(team):
    write_export(team.root / "export", TEN)
    most = dict.fromkeys(list(TEN)[:7], write_answer([TIMEOUT])) | {"diff-0": NO_FINDINGS}
    shown = score(team, most)
    assert (shown.status, "whole split is between 60.0% and 90.0%" in shown.out) == (0, True)
    assert score(team, most, "--json").json["recall_bounds"] == [0.6, 0.9]


def test_an_unreadable_answer_on_a_clean_diff_is_not_silence(team, export):
    figures = counts(score(team, dict.fromkeys(TRUE, ""), "--json").json)
    assert [figures[name] for name in ("recall", "noise", "rejected_repeated")] == [(0, 3), (0, 0), (0, 0)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export"], "Name the reviewer"),
        (["export", "--backend", "fake", "--answers", "a"], "--backend and --answers conflict"),
        (["export", "--backend", "fake", "--split", "train"], "Choose another with --split: test"),
        (["export", "--backend", "fake", "--split", "dev"], "is not one of train, validation, test"),
        (["export/prompt", "--backend", "fake"], "is not an export"),
        (["export", "--backend", "fake", "--out", "export/prompt/test.jsonl"], "would be replaced"),
        (["export", "--backend", "fake", "--out", "export"], "would be replaced"),
        (["export", "--backend", "fake", "--against", "export/prompt/test.jsonl"], "is not the results of"),
    ],
)
def test_bad_arguments_are_named(team, export, arguments, cause):
    result = team.run("corpus", "evaluate", *arguments)
    assert result.status
    assert cause in result.err


@pytest.mark.parametrize(("pull_request", "p"), [(None, 2 / 2**8), (7, 1)])
def test_two_runs_are_compared_on_the_diffs_of_both_by_pull_request(team, pull_request, p):
    write_export(team.root / "export", TEN, pull_request=pull_request)
    earlier = score(team, dict.fromkeys(list(TEN)[:9], NO_FINDINGS), "--model", "mute", "--json").json["out"]
    better = dict.fromkeys(list(TEN)[1:], write_answer([TIMEOUT]))
    later = score(team, better, "--against", earlier, "--json").json
    assert (later["against"]["reviewer"], later["against"]["diffs"]) == ("mute", 8)
    recall = later["against"]["figures"]["recall"]
    assert (recall["difference"], recall["p"]) == (1, pytest.approx(p, abs=0.003))
    assert "+100.0" in score(team, better, "--against", earlier).out
    assert len(list(team.root.glob("evaluations/*"))) == 2


def test_runs_that_cannot_be_compared_are_refused(team, export):
    score(team, TRUE, "--out", "first.json")
    against = ("--backend", "fake", "--against", "first.json")
    assert "which this run is compared with" in evaluate(team, *against, "--out", "first.json").err
    assert "with the same --judge" in evaluate(team, *against, "--judge", "fake").err
    write_export(export, TEN)
    assert "was measured on other rows" in evaluate(team, *against).err
