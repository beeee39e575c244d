"""The diffs of mined reviews, held to git and to our own reader."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daydream_assets.archive.patches import parse_hunks
from daydream_assets.harvest.comparison.alignment import matching_lines
from daydream_assets.harvest.comparison.unified import file_patch

TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "}\n", "\n", "--- c\n", "d\f e\n", "é"]), max_size=25).map("".join)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(before=TEXTS, after=TEXTS)
def test_git_applies_the_patch(tmp_path_factory, before, after):
    file = tmp_path_factory.mktemp("apply") / "some file.txt"
    file.write_bytes(before.encode())
    patch = file_patch(file.name, file.name, (before, after))
    if before != after:
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=file.parent, check=True)
    assert (file.read_bytes().decode(), bool(parse_hunks(patch))) == (after, before != after)


@pytest.mark.parametrize("name", ["größe.py", 'a "b".py', "tab\there ü.py"])
def test_an_unusual_name_is_read_back(name):
    patch = file_patch(None, name, ("", "new\n")) + file_patch("old.py", name, ("a\n", "b\n"))
    assert [(each.path, each.new_path) for each in parse_hunks(patch)] == [(name, name), ("old.py", name)]


def test_anchors_may_nest_deeply():
    before = [line for n in range(40) for line in (f"line {n + 1}", f"line {n}")]
    after = [line for each in before for line in (each, "new")]
    assert len(matching_lines(before, after)) == len(before)
