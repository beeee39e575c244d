"""The form of an answer, written and read back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daydream_assets.corpus.export.answers import NO_FINDINGS, read_answer, write_answer
from daydream_assets.corpus.export.rows import Remark

TRAPS = ["[a.py:1] x", "[a.py:-]", "\\", "\n", "\n\n", " ", "```", "</think>", NO_FINDINGS, "b.py:3: y", "]", ":7]"]
PROSE = st.lists(st.sampled_from(TRAPS) | st.text(st.characters(exclude_characters="\r"), max_size=5)).map("".join)
REMARKS = st.builds(
    Remark,
    path=st.sampled_from([None, "a.py", "app/[id]/page.tsx", "my notes/é [1] b.md", "Makefile", "c:1"]),
    line=st.none() | st.integers(1, 10**8),
    title=PROSE.map(lambda text: " ".join(text.split())),
    body=PROSE.map(str.strip),
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(REMARKS, max_size=4))
def test_what_is_written_is_read_back(remarks):
    assert read_answer(write_answer(remarks)) == remarks


def test_the_form():
    remarks = [Remark("a.py", 7, "Unescaped name", "It goes into SQL."), Remark("b.py", None, "", "Never imported.")]
    assert write_answer(remarks) == "[a.py:7] Unescaped name\nIt goes into SQL.\n\n[b.py:-]\nNever imported."


@pytest.mark.parametrize(
    "answer",
    [
        "Here is my review.\r\n\r\n[src/a.py:7] Title\r\nBody",
        "<think>\n[b.py:1] Perhaps\n</think>\n[src/a.py:7] Title\nBody",
        "```text\n[src/a.py:7] Title\nBody\n```",
        "1. **src/a.py:7-9**: Title\nBody",
        "- [src/a.py:7] Title\n  Body",
        "**[src/a.py:L7]** Title\nBody",
        "### `src/a.py`, line 7 - Title\nBody",
        "src/a.py:7: Title\nBody",
    ],
)
def test_a_models_liberties_are_forgiven(answer):
    assert read_answer(answer) == [Remark("src/a.py", 7, "Title", "Body")]


@pytest.mark.parametrize(
    "answer", ["no issues found", "**No problems found.**", "LGTM!", "<think>Hm.</think>No findings."]
)
def test_silence(answer):
    assert read_answer(answer) == read_answer(f"{answer}\n\nThe code works as expected.") == []


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "The SQL is unsafe.",
        "No problems found, except the SQL.",
        "<think>\n[a.py:1] cut off",
        "[a.py](https://x.y)",
    ],
)
def test_unreadable(answer):
    assert read_answer(answer) is None
