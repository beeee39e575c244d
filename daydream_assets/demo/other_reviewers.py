"""Pull requests that bots and people reviewed, each in the form in which it really posts."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from daydream_assets.demo.review import MAINTAINER, STEP, SampleReview
from daydream_assets.demo.scenes import Flaw, held_out_scenes
from daydream_assets.demo.world import World

NIT = Flaw(
    title="Say what this file is for",
    body="A header comment that names the owner and the purpose would help a newcomer.",
    severity="low",
    old="",
    new="",
    agree="",
    dispute="Won't fix, we don't use header comments in this repository.",
)


def _coderabbit(flaw: Flaw) -> str:
    kind, level = {
        "high": ("⚠️ Potential issue", "🟠 Major"),
        "medium": ("⚠️ Potential issue", "🟡 Minor"),
        "low": ("🧹 Nitpick", "🔵 Trivial"),
    }[flaw.severity]
    fix = f"<details>\n<summary>📝 Committable suggestion</summary>\n\n{_suggestion(flaw)}\n\n</details>\n\n"
    marker = "<!-- This is an auto-generated comment by CodeRabbit -->"
    return f"_{kind}_ | _{level}_\n\n**{flaw.title}**\n\n{flaw.body}\n\n{fix if flaw.new else ''}{marker}"


def _copilot(flaw: Flaw) -> str:
    return f"{flaw.body}\n{_suggestion(flaw)}" if flaw.new else f"[nitpick] {flaw.body}"


def _bugbot(flaw: Flaw) -> str:
    described = f"<!-- DESCRIPTION START -->\n{flaw.body}\n<!-- DESCRIPTION END -->"
    return f"### {flaw.title}\n\n**{flaw.severity.capitalize()} Severity**\n\n{described}"


def _codex(flaw: Flaw) -> str:
    level = {"high": "P1", "medium": "P2", "low": "P3"}[flaw.severity]
    badge = f"<sub><sub>![{level} Badge](https://img.shields.io/badge/{level}-orange?style=flat)</sub></sub>"
    return f"**{badge}  {flaw.title}**\n\n{flaw.body}\n\nUseful? React with 👍 / 👎."


def _suggestion(flaw: Flaw) -> str:
    return f"```suggestion\n{flaw.new}```"


class SampleReviewer(NamedTuple):
    login: str
    write: Callable[[Flaw], str]
    finds: float  # the chance that it finds a flaw
    nitpicks: float


CODEX = SampleReviewer("chatgpt-codex-connector", _codex, 0.35, 0.1)
REVIEWERS = (
    SampleReviewer("coderabbitai", _coderabbit, 0.4, 0.45),
    SampleReviewer("copilot-pull-request-reviewer", _copilot, 0.2, 0.7),
    SampleReviewer("cursor", _bugbot, 0.45, 0),
    CODEX,
    SampleReviewer(MAINTAINER, lambda flaw: f"{flaw.title}.", 0.2, 0),
)


def review_by_others(world: World, slugs: Sequence[str], pulls: int, seed: int) -> None:
    """Besides those, one is abandoned, one is reviewed too late, and one is approved with no comment."""
    chance = random.Random(seed)
    for _ in range(pulls):
        _reviewed(world.pull_request(chance.choice(slugs)), chance).merge()
    _reviewed(world.pull_request(slugs[0]), chance).close()
    late = world.pull_request(slugs[0]).merge()
    late.clock += STEP
    late.comment(0, CODEX.login, CODEX.write(late.scene.findings[0]), by_bot=True)
    approved = world.pull_request(slugs[0]).merge()
    approved.pull.approved_commit = approved.head


def review_held_out(world: World) -> None:
    """Each has a finding that was accepted and one that was rejected, for an evaluation to score against."""
    for (number, scene), reviewer in zip(held_out_scenes().items(), REVIEWERS, strict=False):
        pull, (right, wrong) = world.pull_request("acme/shop", scene, number=number), scene.findings
        pull.comment(0, reviewer.login, reviewer.write(right), by_bot=True).reply(-1, right.agree)
        pull.comment(1, reviewer.login, reviewer.write(wrong), by_bot=True).reply(-1, wrong.dispute)
        pull.fix(0).merge()


def _reviewed(pull: SampleReview, chance: random.Random) -> SampleReview:
    flaws = pull.scene.findings
    fixed = [n for n in range(len(flaws)) if chance.random() < 0.8]
    for reviewer in REVIEWERS:
        by_bot = reviewer.login != MAINTAINER
        for n, flaw in enumerate(flaws):
            if chance.random() < reviewer.finds:
                pull.comment(n, reviewer.login, reviewer.write(flaw), by_bot=by_bot)
                _perhaps_answer(pull, flaw.agree if n in fixed else flaw.dispute, chance)
        if chance.random() < reviewer.nitpicks:
            pull.comment_on(1, 1, reviewer.login, reviewer.write(NIT), by_bot=by_bot)
            _perhaps_answer(pull, NIT.dispute, chance)
    return pull.fix(*fixed) if fixed else pull


def _perhaps_answer(pull: SampleReview, reply: str, chance: random.Random) -> None:
    if chance.random() < 0.4:
        pull.reply(-1, reply)
