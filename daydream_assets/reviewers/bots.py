"""The bots that are known by name. Old comments keep their old format, so every generation stays."""

import html
import re

from daydream_assets.reviewers.daydream import read_daydream_comment
from daydream_assets.reviewers.values import Reviewer

_CODERABBIT_FIELD = r"(?:_[^\n|]{1,60}_|\*\*[^*\n]{1,60}\*\*)"
_CODERABBIT_HEADER = rf"(?:{_CODERABBIT_FIELD}(?: [|·] {_CODERABBIT_FIELD})++|_[^\w\s\0][^\n|]{{1,60}}_) *+(?:\n++|$)"
_PR_AGENT_RATING = r" ?\[[\w -]{1,40}, importance: \d+\]"
_REVIEWDOG_CREDIT = r"^.{0,4}\*\*\[[^\]\n]{1,60}\]\*\* .{0,200}?<sub>reported by .{1,100}?</sub><br>"
_CODE_SCANNING_LINKS = r"^\[Show more details\].*|<p>See more on <a .*"
_QODO_TITLE = re.compile(r"^\d+\\?\. ((?:(?! <code>[^\w\s]).)+).*", re.MULTILINE)
_QODO_TEXT = re.compile(r"<pre>((?:(?!<pre>).)*?)</pre>", re.DOTALL)
_HTML_CODE = re.compile(r"<b><i>|</i></b>|</?code>")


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


# Self-hosted tools post under any login, most often that of GitHub Actions.
OTHER_BOT = Reviewer(
    label=rf"(?:{_CODERABBIT_HEADER})++|\*\*Suggestion:\*\*",
    boilerplate=f"{_PR_AGENT_RATING}|{_REVIEWDOG_CREDIT}|{_CODE_SCANNING_LINKS}",
)

BOTS = {
    "bugbot": Reviewer(
        ("cursor",),
        boilerplate=r"(?<=^### )Bug: ",
        notice=r"\A(?:<!-- BUGBOT_REVIEW -->|\W{0,8}Bug[Bb]ot (?:reviewed your changes|free trial))",
    ),
    "claude": Reviewer(
        ("claude",),
        levels={"🟡": "low", "important": "high"},
        notice=r"\A\W*+(?:Claude Code is working|Claude finished @|Claude encountered an error)",
    ),
    "coderabbit": Reviewer(
        ("coderabbitai",),
        levels={"nit": None, "🧹": "low", ":broom:": "low"},  # a nitpick may state a level too
        label=rf"(?:{_CODERABBIT_HEADER})++",
        boilerplate=rf"^(?:> Committable suggestion (?:was )?skipped|Also applies to: |_Sources?: ).*"
        rf"|(?<=^---\n\n){_CODERABBIT_HEADER}",
        # Its "auto-generated reply" marker is no sign: it adds that to a finding as well, once someone answers.
        notice=r"\A(?:<!--.*-->|\s)*+`?@\w|\A\s*+<!-- This is an auto-generated comment: ",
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
        boilerplate=r"^\*\(Refers to lines? [\d-]+\)\*$",
        notice=r'(?m)^<!-- devin-review-comment \{(?:"id": ?"ANALYSIS_|.*"kind": ?"analysis")|\A\*\*Devin Review\*\*',
    ),
    "diffray-bot": Reviewer(users=("diffray-bot",), boilerplate=r"^\*\*(?:Agent|Category|Confidence|Rule):\*\*.*"),
    "ellipsis": Reviewer(("ellipsis-dev",)),
    "gemini": Reviewer(("gemini-code-assist",), notice=r"\A## (?:Summary of Changes|Code Review)\s"),
    "github-actions": OTHER_BOT._replace(logins=("github-actions",)),
    "github-advanced-security": OTHER_BOT._replace(logins=("github-advanced-security",)),
    "graphite": Reviewer(("graphite-app",)),
    "greptile": Reviewer(("greptile-apps",), label=r"\*{0,2}(?:logic|style|syntax)\*{0,2}:(?:\*\*(?= ))?"),
    "macroscope": Reviewer(("macroscopeapp",), label=r"\S{1,2} \*\*(?:Critical|High|Medium|Low)\*\*(?: \S++ *+\n)?"),
    "qodo": Reviewer(
        ("qodo-code-review", "qodo-merge-for-open-source", "qodo-merge-pro"),
        users=("qodo-free-for-open-source-projects",),
        levels={"action required": "high", "remediation recommended": "medium", "informational": "low"},
        label=r"\*\*Suggestion:\*\*",
        boilerplate=rf"{_PR_AGENT_RATING}|^\[(?:Dismiss|View) ↗\].*",
        rewrite=_qodo_as_markdown,
    ),
    "qwen-code-ci-bot": Reviewer(
        users=("qwen-code-ci-bot",), label=r"\*\*\[Suggestion\]\*\*", boilerplate=r"^_?— .{1,80} via Qwen Code.*"
    ),
    "seer": Reviewer(("seer-by-sentry", "sentry"), label=r"\*\*(?:Potential )?[Bb]ug:\*\*"),
    "sourcery": Reviewer(("sourcery-ai",), label=r"\*\*(?:\W{1,3})?(?!praise)[a-z_]{1,20}(?: \([^()\n]{1,40}\))?:\*\*"),
}
