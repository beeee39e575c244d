"""The model judge, through a stand-in for the `claude` program, and a person's review."""

import io
import json

import pytest

from daydream_assets.demo.review import AUTHOR, MAINTAINER
from daydream_assets.demo.stories import answered
from tests.support.exports import KEY
from tests.support.judge import UNCLEAR, Claude, unclear
from tests.support.team import HARVEST

JUDGE = ("--judge", "claude-cli", "--judge-model", "haiku")


@pytest.fixture
def claude(team):
    return Claude(team.root / "bin")


def test_the_judge_is_off_unless_asked_for_and_sees_only_undecided_closed_threads(team, world, claude):
    review = unclear(world)
    answered(world.review(), True).merge()
    world.review().open_pull().post(0).reply(0, UNCLEAR)
    team.harvest()
    assert team.harvest(*JUDGE, "--dry-run")["threads_to_judge"] == 1
    assert (team.latest(review)["label"], claude.prompts) == ("contested", [])
    assert team.harvest(*JUDGE)["judged"] == 1
    (prompt,), finding = claude.prompts, team.latest(review)["rubric"]["findings"][0]
    assert (review.scene.findings[0].body in prompt, "what the router would do" in prompt) == (True, True)
    assert [word for word in (KEY, AUTHOR, MAINTAINER) if word in prompt] == []
    assert (finding["outcome"], finding["evidence"]) == ("rejected", "judged_reply")
    assert (finding["judgement"]["labelled_by"], finding["judgement"]["model_id"]) == ("model", "claude-haiku-9")
    assert len(finding["judgement"]["prompt_sha256"]) == 64


def test_a_judgement_outlives_every_cache_until_its_thread_changes(team, world, claude, monkeypatch):
    review = unclear(world)
    team.harvest(*JUDGE)
    monkeypatch.setenv("HOME", str(team.root / "another-home"))
    assert [team.harvest(*options)["skipped"] for options in ((), JUDGE)] == [1, 1]
    assert len(claude.prompts) == 1
    review.reply(0, "And on Windows?")
    team.harvest("--refresh")
    assert [row["label"] for row in team.observations(review)] == ["rejected", "contested"]


def test_the_rules_outrank_the_judge(team, world, claude):
    review = world.review().open_pull().post(0).reply(0, UNCLEAR).reply(0, "Good catch, fixed.").merge()
    team.harvest(*JUDGE)
    assert (team.latest(review)["label"], len(claude.prompts)) == ("accepted", 1)


@pytest.mark.parametrize("answer", ['{"sides": {"1": "unsure"}}', "I would rather not.", '{"sides": 7}'])
def test_the_judge_may_abstain_and_is_not_asked_again(team, world, claude, answer):
    review = unclear(world)
    claude.answers(answer)
    team.harvest(*JUDGE)
    assert (team.harvest(*JUDGE)["threads_to_judge"], team.latest(review)["label"]) == (0, "contested")


def test_the_budget_stops_the_judge_and_the_next_harvest_goes_on(team, world, claude):
    for _ in range(3):
        unclear(world)
    team.harvest("--judge", "fake")
    result = team.run(*HARVEST, *JUDGE, "--judge-budget-usd", 2, "--strict")
    assert (result.status, json.loads(result.out)["judged"], "1 threads were not judged" in result.err) == (1, 2, True)
    assert team.harvest(*JUDGE)["judged"] == 1


def test_review_walks_through_the_doubtful_runs_worst_first(team, world, monkeypatch):
    doubtful, skipped = (
        unclear(world),
        world.review().open_pull().post(0).reply(0, "Fixed.").reply(0, "No, this is intentional.", "bo"),
    )
    skipped.merge()
    risky = world.review().open_pull().post(0).fix(0).reply(0, UNCLEAR).merge()
    answered(world.review(), True).merge()
    team.harvest()
    monkeypatch.setattr("sys.stdin", io.StringIO("what\nR\nunknown\n"))
    shown = team.run("corpus", "label", "--review").out
    assert all(text in shown for text in (f"1 of 3: {risky.session_id}", UNCLEAR, risky.scene.findings[0].title))
    assert [team.latest(each)["label"] for each in (risky, doubtful, skipped)] == ["rejected", "unknown", "contested"]
    assert f"1 of 1: {skipped.session_id}" in team.run("corpus", "label", "--review").out
    assert team.run("corpus", "label", risky.session_id).status == 2


@pytest.mark.parametrize(("side", "evidence"), [("agree", "judged_change"), ("unsure", "lines_changed")])
def test_the_judge_reads_a_finding_beside_the_change_that_followed(team, world, claude, side, evidence):
    review = world.review().open_pull().post(0)
    review.push({review.path: review.scene.text.replace("query = f", f"sql = '{KEY}' + f")}).merge()
    claude.answers(json.dumps({"sides": {"1": side}}))
    team.harvest(*JUDGE)
    team.harvest("--refresh", *JUDGE)
    team.harvest("--refresh")
    [prompt] = claude.prompts
    assert (review.scene.findings[0].title in prompt, "sql = " in prompt, KEY in prompt) == (True, True, False)
    assert [row["rubric"]["findings"][0]["evidence"] for row in team.observations(review)] == [evidence]
