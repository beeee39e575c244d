import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daydream_assets.annotation.reward import CREDIT, intrinsic_reward
from daydream_assets.demo.stories import answered, populate

verdicts = st.lists(st.sampled_from([*CREDIT, "unsure"]), max_size=6)
rates, lengths = st.floats(0, 1), st.integers(0, 20_000)


@pytest.mark.parametrize(
    ("words", "grounding", "characters", "composite"),
    [
        (["consistent", "uncertain"], 0.5, 100, 0.65),
        (["consistent", "contradicts"], None, 2_000, 0.5),
        (["Consistent", "maybe"], None, 6_000, 0.9),
        ([], 0.25, 50_000, 0.05),
        (["contradicts"], 0.1, 10_000, 0.0),
        (["maybe"], None, 100, None),
    ],
)
def test_the_composite(team, world, words, grounding, characters, composite):
    review = world.review(verdicts=words, grounding=grounding)
    team.github.publish()
    (team.folder(review) / "review-output.md").write_text("é" * characters, encoding="utf-8")
    team.harvest()
    row = team.latest(review)
    assert row["composite_reward"] == row["reward"]["composite"] == composite
    assert row["reward_version"] == "2026.05.28-2"
    assert "posterior_cost" not in row["reward"]


@pytest.mark.parametrize("name", ["deep/recommendation-verdicts.json", "deep/stack-python-records.json"])
def test_structured_data_that_does_not_parse_scores_zero(team, world, name):
    review = answered(world.review(), True).merge()
    team.github.publish()
    (team.folder(review) / name).write_text('{"verdicts": [')
    team.harvest()
    row = team.latest(review)
    assert (row["label"], row["composite_reward"], row["reward"]["format_valid"]) == ("accepted", 0.0, False)


@settings(derandomize=True, database=None)
@given(verdicts, rates, rates, lengths, lengths)
def test_the_reward_is_bounded_and_monotone(words, rate, other_rate, length, other_length):
    def composite(words, rate, length):
        return intrinsic_reward(words, rate, length, format_valid=True).composite

    (low, high), (short, long) = sorted([rate, other_rate]), sorted([length, other_length])
    improved = ["consistent" if word in CREDIT else word for word in words]
    assert 0 <= composite(words, low, long) <= composite(words, low, short) <= composite(words, high, short)
    assert composite(words, high, short) <= composite(improved, high, short) <= 1


def test_the_prior_is_of_earlier_outcomes_with_a_shared_reviewer(team, world):
    def decided(label, reviewers, slug="acme/shop"):
        review = world.review(slug).open_pull().post(0)
        review.pull.reviewers = reviewers
        return {"accepted": lambda: review.fix(0).merge(), "contested": review.merge, "rejected": review.close}[label]()

    earlier = [decided(label, ["ann", "bo"]) for label in ["accepted"] * 6 + ["contested"] * 2 + ["rejected"] * 2]
    decided("rejected", ["cy"])
    decided("rejected", ["ann"], "acme/warehouse")
    review = decided("rejected", ["ann", "bo"])
    decided("accepted", ["ann"])

    def outcome_part(review):
        reward = team.latest(review)["reward"]
        return reward["outcome_prior"], reward["outcome_prior_n"], reward["posterior_cost"]

    team.harvest("--session", review.session_id)
    assert outcome_part(review) == (None, 0, 0.5)
    assert team.harvest("--session", earlier[0].session_id)["others_updated"] == 1
    team.harvest()
    assert outcome_part(review) == pytest.approx((0.3, 10, 0.7))
    assert outcome_part(earlier[-1]) == (None, 9, 0.5)


@pytest.mark.parametrize("seed", range(3))
def test_order_and_batch_size_change_nothing(team, world, monkeypatch, seed):
    sessions, chance = list(populate(world, ["acme/shop"], runs=24, seed=seed)), random.Random(seed)
    team.harvest()
    at_once = team.build("--include-all-labels")
    team.sql_on_both("DELETE FROM label_observations")
    monkeypatch.setattr("daydream_assets.harvest.rounds.RUNS_A_ROUND", chance.randint(3, 9))
    monkeypatch.setattr("daydream_assets.harvest.github.lookups.BATCH", chance.randint(1, 4))
    for prefix in [*chance.sample(sessions, 5), ""]:
        team.harvest("--session", prefix, "--cache-dir", team.root / "other-cache", publish=False)
    assert team.build("--include-all-labels") == at_once


def test_a_new_version_scores_again_from_the_cache(team, world, github, monkeypatch):
    review = answered(world.review(), True).merge()
    team.harvest()
    github.pulls_read.clear()
    github.git_requests.clear()
    for module in ("reward", "assessor"):
        monkeypatch.setattr(f"daydream_assets.annotation.{module}.REWARD_VERSION", "next")
    assert team.harvest()["annotated"] == 1
    assert (team.latest(review)["reward_version"], github.pulls_read, github.git_requests) == ("next", [], [])
