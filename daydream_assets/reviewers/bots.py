"""The bots that are known by name. Old comments keep their old format, so every generation stays."""

import html
import re

from daydream_assets.reviewers.daydream import read_daydream_comment
from daydream_assets.reviewers.values import Reviewer

_QODO_TITLE = re.compile(r"^\d+\\?\. ((?:(?! <code>[^\w\s]).)+).*", re.MULTILINE)
_QODO_TEXT = re.compile(r"<pre>((?:(?!<pre>).)*?)</pre>", re.DOTALL)
_HTML_CODE = re.compile(r"<b><i>|</i></b>|</?code>")
_DEVIN_BADGE = "<!-- devin-review-badge-begin -->", "<!-- devin-review-badge-end -->"


def _qodo_as_markdown(body: str) -> str:
    """Since 2026 Qodo numbers its title, tags it, and writes the text as HTML."""
    if not (text := _QODO_TEXT.search(body)):
        return body
    head = _QODO_TITLE.sub(lambda title: f"### {_html_as_markdown(title[1])}", body[: text.start()], count=1)
    return head + _html_as_markdown(text[1]) + body[text.end() :]


def _html_as_markdown(text: str) -> str:
    return html.unescape(_HTML_CODE.sub("`", text))


def _cubic_as_markdown(body: str) -> str:
    """cubic escapes its sentences, code and all, but not what follows them."""
    end = min((at for sign in ("\n```", "\n<details") if (at := body.find(sign)) >= 0), default=len(body))
    return html.unescape(body[:end]).replace("\n\n      ", "\n\n", 1) + body[end:]


def _without_devin_badge(body: str) -> str:
    before, _, rest = body.partition(_DEVIN_BADGE[0])
    return before + rest.partition(_DEVIN_BADGE[1])[2]


BOTS = {
    "bugbot": Reviewer(("cursor",), notice=r"<!-- BUGBOT_REVIEW -->|\A.{0,80}found no (?:new )?bugs"),
    "claude": Reviewer(
        ("claude",),
        levels={"🟡": "low", "important": "high"},
        notice=r"\A\W*+(?:Claude Code is working|Claude finished @|Claude encountered an error)",
    ),
    "coderabbit": Reviewer(
        ("coderabbitai",),
        levels={"nitpick": None, "🧹": "low", "assertive": "low"},
        label=r"(?:_[^\n|]{1,60}_(?: \| _[^\n|]{1,60}_)*+|"
        r"\*\*[^*\n]{1,60}\*\*(?: · \*\*[^*\n]{1,60}\*\*)++) *+(?:\n|$)",
        boilerplate=r"^(?:> Committable suggestion skipped|Also applies to: |_Sources?: ).*",
        notice=r"<!-- (?:<review_comment_\w+>|This is an auto-generated (?:reply|comment: ))",
    ),
    "codex": Reviewer(
        ("chatgpt-codex-connector",),
        boilerplate=r"^AGENTS\.md reference:.*",
        notice=r"\A\W*+(?:Codex Review: Didn.t find|You have reached your Codex|To use Codex here)",
    ),
    "copilot": Reviewer(
        ("copilot-pull-request-reviewer",),
        users=("copilot",),
        boilerplate=r"This issue also appears (?:in the following|on line).*(?:\n++ *+[-*] .*)*",
        notice=r"\ACopilot (?:encountered an error|wasn.t able to|was unable to)",
    ),
    "cubic": Reviewer(("cubic-dev-ai", "mrge-io"), rewrite=_cubic_as_markdown),
    "daydream": Reviewer(parse=read_daydream_comment),
    "devin": Reviewer(
        ("devin-ai-integration",),
        notice=r'<!-- devin-review-comment \{"id": ?"ANALYSIS_|"kind": ?"analysis"|\A\*\*Devin Review\*\* found',
        rewrite=_without_devin_badge,
    ),
    "diffray-bot": Reviewer(users=("diffray-bot",), boilerplate=r"^\*\*(?:Agent|Category|Confidence|Rule):\*\*.*"),
    "ellipsis": Reviewer(("ellipsis-dev",)),
    "gemini": Reviewer(("gemini-code-assist",), notice=r"\A## (?:Summary of Changes|Code Review)\s"),
    "github-actions": Reviewer(
        ("github-actions",), boilerplate=r"^.{0,4}\*\*\[[^\]\n]{1,60}\]\*\* <sub>reported by .{1,100}?</sub><br>"
    ),
    "github-advanced-security": Reviewer(("github-advanced-security",), boilerplate=r"^\[Show more details\].*"),
    "graphite": Reviewer(("graphite-app",)),
    "greptile": Reviewer(("greptile-apps",), label=r"\*{0,2}(?:logic|style|syntax)\*{0,2}:(?:\*\*(?= ))?"),
    "macroscope": Reviewer(("macroscopeapp",), label=r"\S{1,2} \*\*(?:Critical|High|Medium|Low)\*\*(?: \S++ *+\n)?"),
    "qodo": Reviewer(
        ("qodo-code-review", "qodo-merge-for-open-source", "qodo-merge-pro"),
        users=("qodo-free-for-open-source-projects",),
        levels={"action required": "high", "remediation recommended": "medium", "informational": "low"},
        label=r"\*\*Suggestion:\*\*",
        boilerplate=r" ?\[[\w -]{1,40}, importance: \d+\]",
        rewrite=_qodo_as_markdown,
    ),
    "qwen-code-ci-bot": Reviewer(
        users=("qwen-code-ci-bot",), label=r"\*\*\[Suggestion\]\*\*", boilerplate=r"^_?— .{1,80} via Qwen Code.*"
    ),
    "seer": Reviewer(("seer-by-sentry", "sentry"), label=r"\*\*(?:Potential )?[Bb]ug:\*\*"),
    "sourcery": Reviewer(("sourcery-ai",), label=r"\*\*(?:\W{1,3})?(?!praise)[a-z_]{1,20}(?: \([^()\n]{1,40}\))?:\*\*"),
}
