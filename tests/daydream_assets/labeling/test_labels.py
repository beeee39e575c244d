"""A person's label, and `explain`."""

import pytest

from daydream_assets.demo.stories import answered, populate


def test_a_person_wins_over_earlier_and_later_outcomes_and_erases_nothing(team, world):
    review = world.review().open_pull().post(0)
    team.harvest()
    assert team.label(review, "rejected")["previous"] is None
    review.fix(0).merge()
    team.harvest()
    assert [(row["source"], row["label"]) for row in team.observations(review)] == [
        ("auto", None),
        ("human", "rejected"),
        ("auto", "accepted"),
    ]
    assert team.label(review, "unknown")["previous"] == "rejected"
    assert team.sql("SELECT outcome_labels, composite_reward, has_posterior FROM runs") == [
        {"outcome_labels": '["unknown"]', "composite_reward": 1.0, "has_posterior": 1}
    ]
    assert team.build() == {}
    record = team.build("--label", "unknown")[review.session_id]
    assert (record["outcome_label"], record["reward"]["composite"]) == ("unknown", 1.0)


def test_the_default_corpus_needs_the_pull_request_to_agree_with_the_person(team, world):
    agreed, disputed, local = (
        answered(world.review(), True).merge(),
        answered(world.review(), False).merge(),
        world.review(),
    )
    team.harvest()
    for review in (agreed, disputed, local):
        team.label(review, "accepted")
    assert (list(team.build()), team.summary["dropped"]) == ([agreed.session_id], {"no_pull_request_evidence": 2})
    assert {record["outcome_label"] for record in team.build("--include-all-labels").values()} == {"accepted"}


@pytest.mark.parametrize(
    ("outcome", "reply", "examples"),
    [("accepted", "Agreed", "1 positive, 0 negative"), ("rejected", "False positive", "0 positive, 1 negative")],
)
def test_a_label_that_adds_no_example_says_how_to_get_one_and_that_works(team, world, outcome, reply, examples):
    review = world.review().open_pull().post(0).merge()
    team.harvest()
    command = ("corpus", "label", review.session_id, "--outcome", outcome)
    said = team.run(*command).err
    for words in ("out of the default corpus", "0 positive, 0 negative, 1 unused", f'reply "{reply}"', "--refresh"):
        assert words in said
    assert review.threads[0].opening.url in said
    assert ("--include-all-labels" in said) is (outcome == "accepted")
    review.reply(0, reply)
    team.harvest("--refresh", "--session", review.session_id[:8])
    said = team.run(*command).err
    assert (f"{examples}, 0 unused" in said, "adds none" in said) == (True, False)
    assert ("it is in the default corpus" in said) is (outcome == "accepted")


def test_a_run_with_no_index_row_can_be_labelled(team, world):
    team.github.publish()
    review = world.review()
    team.github.publish(index=False)
    team.label(review, "contested")
    assert team.sql("SELECT outcome_labels FROM runs") == [{"outcome_labels": '["contested"]'}]


@pytest.mark.parametrize(("prefix", "says"), [("zzz", "No run"), ("%", "No run"), ("", "No run"), (None, "ambiguous")])
def test_a_prefix_must_match_one_run(team, world, prefix, says):
    initials = [session[0] for session in populate(world, ["acme/shop"], runs=17, seed=1)]
    team.github.publish()
    prefix = max(initials, key=initials.count) if prefix is None else prefix
    for command in (("label", prefix, "--outcome", "accepted"), ("explain", prefix)):
        result = team.run("corpus", *command)
        assert (result.status, says in result.err) == (1, True)
    assert team.sql("SELECT * FROM label_observations") == []


def test_explain_shows_evidence_arithmetic_history_and_verdict(team, world):
    review = world.review(verdicts=["consistent", "uncertain"], grounding=0.5).open_pull().post(0).fix(0).merge()
    team.harvest()
    assert "In the default corpus" in team.run("corpus", "explain", review.session_id[:5]).out
    team.label(review, "rejected")
    shown = team.run("corpus", "explain", review.session_id[:5]).out
    for line in (
        "Label: rejected, decided by person",
        f"accepted: its fix landed  {review.threads[0].opening.url}",
        "not_posted: it has no thread",
        "composite = (0.6 × correctness 0.75 + 0.4 × grounding 0.5) / 1 - 0.2 × length 0 = 0.65",
        "penalty = 0.0, since the review was accepted",
        "rejected   by human",
        "Out of the default corpus: its outcome is not",
    ):
        assert line in shown
    assert team.run("corpus", "explain", review.session_id, "--json").json["dropped_by"] == "label"
