import pytest

from daydream_assets.annotation.replies import is_praise, read_reply


@pytest.mark.parametrize(
    ("reply", "side", "plain"),
    [
        ("Good catch, fixed.", "agree", True),
        ("This is intentional, won't fix.", "dispute", True),
        ("The router already rejects empty ids.", "dispute", False),
        ("Not applicable: the job has a single worker.", "dispute", True),
        ("It now returns early.", "agree", False),
        ("Was this fixed?", None, False),
    ],
)
def test_a_side_is_plain_only_when_said_outright(reply, side, plain):
    assert read_reply(reply)[:2] == (side, plain)


@pytest.mark.parametrize(
    "reply", ["This script runs once a night on a table of forty rows.", "The port comes from the chart.", "By design."]
)
def test_statement(reply):
    assert read_reply(reply).statement


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "@robin",
        "Why would that matter here?",
        "See https://example.com/a",
        "Thanks!",
        "@coderabbitai resolve",
        "@coderabbitai explain how this could fail",
        "@robin please have a look at this one",
        "Same as above.",
        "That is for a follow-up PR.",
        "I will look into it next week.",
        "This was handled in #12.",
        "Good catch, fixed.",
        "> The caller checks this.",
    ],
)
def test_no_statement(reply):
    assert not read_reply(reply).statement


@pytest.mark.parametrize(
    "comment",
    [
        "Nice!",
        "LGTM",
        "Love this 🎉",
        "👍",
        "Thanks for cleaning this up!",
        "Oh, much cleaner 👍🏽",
        "Looks good to me.",
    ],
)
def test_praise(comment):
    assert is_praise(comment)


@pytest.mark.parametrize(
    "comment",
    [
        "",
        "Nice, but this leaks the handle.",
        "Is this good?",
        "Not good.",
        "Better fix this.",
        "Nice! Fix this test.",
        "Good to fix this now.",
        "Thanks for this, but add a test.",
        "LGTM\n```suggestion\nx = 1\n```",
    ],
)
def test_no_praise(comment):
    assert not is_praise(comment)
