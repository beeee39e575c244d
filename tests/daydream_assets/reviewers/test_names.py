import json
import os
import re
import subprocess
import sys

import pytest

from daydream_assets.reviewers import FOOTER, is_bot_login, reviewer_name
from daydream_assets.reviewers.bots import BOTS
from tests.support.checkout import ROOT

PAGE = (ROOT / "docs/reviewers.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("login", "is_bot", "name"),
    [
        ("coderabbitai", True, "coderabbit"),
        ("coderabbitai[bot]", False, "coderabbit"),
        ("copilot-pull-request-reviewer", True, "copilot"),
        ("Copilot", False, "copilot"),
        ("copilot-swe-agent", True, "copilot-swe-agent"),
        ("cursor", True, "bugbot"),
        ("cursor", False, "person"),
        ("claude", False, "person"),
        ("sentry[bot]", True, "seer"),
        ("House-Linter[bot]", True, "house-linter"),
        ("acme-ci", False, "acme-ci"),
        ("person", True, "person[bot]"),
        ("talbot", False, "person"),
        (None, False, "person"),
    ],
)
def test_names(login, is_bot, name):
    assert reviewer_name(login, is_bot=is_bot, body="Close it.", bot_users=["Acme-CI"]) == name


@pytest.mark.parametrize(
    ("frame", "name"),
    [("Close it.\n\n{}", "daydream"), ("> {}\n\nNo.", "person"), ("```\n{}\n```", "person"), ("See `{}`", "person")],
)
def test_daydream_is_known_by_its_own_footer(frame, name):
    assert reviewer_name("ann", is_bot=False, body=frame.format(f"{FOOTER}0.27.0](x)</sub>")) == name


def test_a_login_alone():
    logins = ["ann", "any[bot]", "Copilot", "greptile-apps", "ACME-ci", "talbot"]
    assert [login for login in logins if not is_bot_login(login, ["acme-ci"])] == ["ann", "talbot"]


def test_the_docs_list_every_reviewer_and_login():
    for name, bot in BOTS.items():
        (row,) = re.findall(rf"^\| `{name}` \|.*", PAGE, re.MULTILINE)
        assert all(f"`{login}`" in row.lower() for login in (*bot.logins, *bot.users))


def read_with_plugin(folder, source, body):
    """Installs `source` as the docs say, and reads a comment in a new process."""
    (folder / "acme_review.py").write_text(source, encoding="utf-8")
    (info := folder / "acme_review-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme-review\nVersion: 1\n")
    (info / "entry_points.txt").write_text(block("toml").replace("project.entry-points.", "").replace('"', ""))
    script = (
        "import json, sys; from daydream_assets.reviewers import *\n"
        "name = reviewer_name('acme-review', is_bot=True, body=sys.argv[1])\n"
        "print(json.dumps([name, *parse_comment(name, sys.argv[1])]))"
    )
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run([sys.executable, "-c", script, body], env=environment, capture_output=True, text=True)


def block(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[-1]


def test_the_example_in_the_docs(tmp_path):
    result = read_with_plugin(tmp_path, block("python"), block("text"))
    assert json.loads(result.stdout) == [
        "acme",
        "The file stays open",
        "Close it before returning.",
        "high",
        None,
        True,
    ]


@pytest.mark.parametrize(
    ("value", "cause"),
    [("3", "it is not a"), ("Reviewer('acme')", "must be tuples"), ("Reviewer(label='(')", "unterminated")],
)
def test_a_broken_plugin_is_named(tmp_path, value, cause):
    result = read_with_plugin(tmp_path, f"from daydream_assets.reviewers import Reviewer\nACME = {value}", "")
    assert re.search(f"The reviewer 'acme' .* failed to load: .*{cause}", result.stderr)
