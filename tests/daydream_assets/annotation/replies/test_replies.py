import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daydream_assets.annotation.replies import read_reply, side_of
from daydream_assets.annotation.replies.model import WEIGHTS_FILE
from experiments.replies.examples import development_examples, written_examples
from experiments.replies.figures import side_figures


@pytest.mark.parametrize(
    "reply",
    [
        "Nice catch, corrected.",
        "Done in 9c1e77b.",
        "You’re right, I added a bounds check.",
        "Will remove it before merging.",
        "That was not intentional. Restored the old value.",
        "Fixed, could you look again?",
        "Untangled the two loops.",
        "I've gone ahead and simplified the query.",
        "Ok, let me move it to the parser.",
        "Yes, we can drop that option.",
        "It was not needed, so I removed it.",
        "upadted",
        "Danke, ist korrigiert.",
        "已修复",
        "修正しました",
        "Fixed in 4d1c0aa. The old check was intentional, but never ran. Nothing else needs it, so no change there.",
        "Thanks for the review. Addressed in commit `4d1c0aa`: it is not needed unless the cache is already warm.",
        "Sure, will add one.",
        "Bounds check added.",
    ],
)
def test_agreement(reply: str) -> None:
    assert side_of(reply) == "agree"


@pytest.mark.parametrize(
    "reply",
    [
        "False positive, the pool closes it.",
        "Deliberate, won't change.",
        "The router already rejects empty ids.",
        "The counter can never be negative.",
        "That would break older clients.",
        "Thanks, but this is by design.",
        "C'est un faux positif.",
        "这是误报",
        "It is only set on the first request.",
        "@coderabbitai this only runs in the test suite",
        "The slug is already validated in the controller.",
        "We never send an empty batch here.",
        "Not applicable: the table has no such column.",
        "Declining: it would double the number of queries.",
        "Keeping as is because the importer reads this name.",
        "Leaving as is, it's easier to follow.",
        "The orders table has a unique index on it.",
        "**False positive.** The pool owns the socket. I added a comment that says so.",
    ],
)
def test_dispute(reply: str) -> None:
    assert side_of(reply) == "dispute"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "@robin",
        "Was this fixed?",
        "is that intentional",
        "Not resolved yet.",
        "I'll look into it.",
        "Added @robin as a reviewer.",
        "This will remove the row and then notify the owner.",
        "Tested on the staging cluster.",
        "Lorem ipsum dolor sit amet.",
        "Fixed the first, but the second is a false positive.",
    ],
)
def test_no_side(reply: str) -> None:
    assert side_of(reply) is None


@pytest.mark.parametrize(
    ("reply", "wrong_side"),
    [
        ("I don't think this is a false positive.", "dispute"),
        ("Wow, the signature is never checked.", "dispute"),
        ("The finding is correct.", "dispute"),
        ("False positive, added a comment to say why.", "agree"),
        ("Agreed, a false alarm.", "agree"),
        ("Fair point, but nobody calls it that way.", "agree"),
        ("I added it because the driver crashes otherwise.", "agree"),
        ("Removed rows are kept for a week.", "agree"),
        ("Sorry, wrong variable.", "dispute"),
        ("Yeah, no.", "agree"),
        ("That was deliberate, but I see why it confuses. Changed it.", "dispute"),
        ("No, we don't use it. Removing.", "dispute"),
        ("The handler now checks the owner first.", "dispute"),
        ("Wrapped by the caller in a transaction.", "agree"),
    ],
)
def test_words_of_the_other_side_do_not_mislead(reply: str, wrong_side: str) -> None:
    assert side_of(reply) != wrong_side


@pytest.mark.parametrize(
    "quoting",
    [
        "> {}",
        "```\n{}\n```",
        "~~~text\n{}\n~~~",
        "    {}",
        "`{}`",
        "<!--\n{}\n-->",
        "<blockquote>{}</blockquote>",
        "~~{}~~",
        '"{}"',
        "“{}”",
        "On Mon, 2 Feb 2026, Robin <robin@example.com> wrote:\r\n{}",
    ],
)
def test_quoted_words_are_not_the_writers(quoting: str) -> None:
    agreement, dispute = "Good catch, fixed.", "This is a false positive."
    assert side_of(quoting.format(agreement)) is None
    assert side_of(f"{dispute}\n\n{quoting.format(agreement)}") == "dispute"
    assert side_of(f"{agreement}\n\n{quoting.format(dispute)}") == "agree"


@pytest.mark.parametrize(
    "unit",
    ["i ", "a", "a.", " ", "\n", "`", "` ``", "“", " '", "<!--", "<a ", "<pre ", "![", "On a\n", "not ", "1", "好"],
)
def test_the_longest_reply_is_read_quickly(unit: str) -> None:
    started = time.process_time()
    side_of(unit * (65_000 // len(unit)))
    assert time.process_time() - started < 1


@given(st.text())
@settings(deadline=None)
def test_any_text_can_be_read(reply: str) -> None:
    assert side_of(reply) in ("agree", "dispute", None)


def test_the_weights_still_fit_the_features() -> None:
    figures = side_figures([(read_reply(example.text), example.stance) for example in written_examples()])
    assert figures.right >= 0.98 * figures.taken
    assert figures.right >= 0.75 * figures.labelled
    assert WEIGHTS_FILE.stat().st_size < 150_000


def test_replies_that_were_not_trained_on_meet_the_targets() -> None:
    # A neutral fact answers a question. Without the comment, it cannot be told from a fact that rebuts a finding.
    examples = [example for example in development_examples() if example.stance != "statement"]
    figures = side_figures([(read_reply(example.text), example.stance) for example in examples])
    assert figures.right >= 0.95 * figures.taken
    assert figures.right >= 0.7 * figures.labelled


def test_reading_needs_no_numeric_library() -> None:
    script = (
        "import sys; from daydream_assets.annotation.replies import side_of; side_of('Done');"
        "assert not {'numpy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
