"""Each generation of each bot's format, around the same finding."""

import pytest

from daydream_assets.reviewers import ParsedComment, parse_comment, without_rating

TITLE = "Close `log` on every path"
TEXT = "An early return leaves the `List<File>` open.\n\n```cs\n/// <summary>Closes it.</summary>\n<!-- kept -->\n```"
FIX = "    with open(path) as log:\n\n        return log.read()"
FENCE = f"```suggestion\n{FIX}\n```"
LINK = "(https://example.com/x)"
FOOTER = f"<sub>🧙 Posted by [daydream v0.27.0]{LINK}</sub>\n\n<!-- daydream-finding: {'a' * 64} -->"


def fold(summary, inside="```\nCheck this first.\n```"):
    return f"<details>\n<summary>{summary}</summary>\n\n{inside}\n\n</details>"


def image(alt):
    return f'<img src="https://example.com/b.svg" alt="{alt}">'


PROMPT = fold("🤖 Prompt for AI Agents")
BUTTON = f'<a href="https://example.com">\n <picture>\n <source srcset="d.svg">\n {image("Open")}\n </picture>\n</a>'
RABBIT = [
    fold("🧩 Analysis chain", fold("Script", "**Searching**")),
    f"**{TITLE}**",
    TEXT,
    "Also applies to: 40-44",
    f"<!-- suggestion_start -->\n\n{fold('📝 Committable suggestion', FENCE)}\n\n<!-- suggestion_end -->",
    PROMPT,
    "<!-- This is an auto-generated reply by CodeRabbit -->",
]
TITLED = [
    ("coderabbit", None, ["_:warning: Potential issue_", *RABBIT]),
    ("coderabbit", None, ["_💡 Verification agent_", "_🛠️ Refactor suggestion_", *RABBIT]),
    ("coderabbit", "low", ["_🧹 Nitpick (assertive)_", *RABBIT]),
    ("coderabbit", "medium", ["_🧹 Nitpick_ | _🟡 Minor_", *RABBIT]),
    ("coderabbit", "high", ["_⚠️ Potential issue_ | _🟠 Major_", *RABBIT]),
    ("coderabbit", "high", ["_🔒 Security & Privacy_ | _🔴 Critical_ | _⚡ Quick win_", *RABBIT]),
    ("coderabbit", "low", ["**🎯 Functional Correctness** | **🔵 Trivial** | **💤 Low value**", *RABBIT]),
    ("coderabbit", "medium", ["<!-- x:v1 -->", f"**<picture>{image('')}</picture> Minor** · **Stability**", *RABBIT]),
    ("coderabbit", None, ["_💡 Verification agent_", fold("❓ Inconclusive", f"**{TITLE}**\n\n{TEXT}"), PROMPT]),
    (
        "bugbot",
        "medium",
        [
            f"### {TITLE}",
            "**Medium Severity**",
            f"<!-- DESCRIPTION START -->\n{TEXT}\n<!-- DESCRIPTION END -->",
            f"<!-- LOCATIONS START\na.py#L1-L2\nLOCATIONS END -->\n<div>{BUTTON}&nbsp;{BUTTON}</div>",
            f"<sup>Reviewed by [Cursor Bugbot]{LINK} for commit 4f2c9ab.</sup>",
        ],
    ),
    (
        "greptile",
        "high",
        [
            f'<a href="#">{image("P1")}</a> {image("security")} **{TITLE}**',
            TEXT,
            FENCE,
            fold("Prompt To Fix With AI", "`````markdown\n```suggestion\nother\n```\n`````"),
        ],
    ),
    ("codex", "low", [f"**<sub><sub>![P3 Badge]{LINK}</sub></sub>  {TITLE}**", TEXT, "Useful? React with 👍 / 👎."]),
    (
        "devin",
        "medium",
        [
            '<!-- devin-review-comment {"id": "BUG_1", "kind": "bug"} -->',
            f":yellow_circle: **{TITLE}**",
            TEXT,
            "*(Refers to lines 4-9)*",
            f"<!-- devin-review-badge-begin -->\n{BUTTON}\n<!-- devin-review-badge-end -->",
            "---\n*Was this helpful? React with 👍 or 👎 to provide feedback.*",
        ],
    ),
    (
        "daydream",
        "medium",
        [
            f"🔵 **{TITLE}** | severity: `medium` · confidence: `HIGH`",
            "**Severity:** medium",
            "**Confidence:** HIGH",
            TEXT,
            fold("🔮 Prompt for AI Agents"),
            FOOTER,
        ],
    ),
    ("bugbot", None, [f"### Bug: {TITLE}", TEXT, '<a href="https://example.com">Fix in Cursor</a>']),
    ("daydream", None, [f"**{TITLE}**", TEXT, FOOTER]),
    ("github-advanced-security", None, [f"## {TITLE}", TEXT, f"[Show more details]{LINK}"]),
    ("house-linter", "high", [f"**[P1] {TITLE}**", TEXT, FENCE, PROMPT, "<sub>Run 12</sub>"]),
    ("house-linter", None, [f"### ~~{TITLE}~~ ☑", TEXT]),
    ("house-linter", None, [f"~~**{TITLE}**~~ ✅ Resolved", TEXT]),
    ("house-linter", "high", ["_⚠️ Potential issue_ | _🟠 Major_", f"**{TITLE}**", TEXT]),
    ("person", "medium", [f"**P2 — {TITLE}**", TEXT, FENCE]),
]
UNTITLED = [
    (
        "copilot",
        None,
        [TEXT, "This issue also appears in the following locations of the file:\n- line 4\n- line 9", FENCE],
    ),
    ("copilot", "low", [f"[nitpick] {TEXT}", FENCE]),
    ("copilot", "high", [f"P1 (codebase convention): {TEXT}"]),
    ("greptile", None, [f"logic: {TEXT}", FENCE]),
    ("greptile", None, [f"**style:** {TEXT}"]),
    ("gemini", "high", [f"![security-critical]{LINK} ![critical]{LINK}", TEXT, FENCE]),
    ("claude", "high", [f"🔴 {TEXT}", fold("Why this was flagged")]),
    ("claude", "low", [f"🟡 {TEXT}", fold("Extended reasoning...")]),
    ("claude", None, [f"🟣 {TEXT}"]),
    ("claude", "medium", [f"🟡 **Medium**: {TEXT}"]),
    ("cubic", None, ['<!-- metadata:{"steps":["`a` <!-- b --> c"]} -->\n' + TEXT.replace("<File>", "&lt;File&gt;")]),
    ("cubic", "medium", [f"<!-- cubic:v=1 -->\nP2: {TEXT}", PROMPT, FENCE]),
    ("qodo", None, [f"**Suggestion:** {TEXT}".replace("open.", "open. [possible issue, importance: 8]"), FENCE]),
    ("sourcery", None, [f"**issue (bug_risk):** {TEXT}", fold("Explanation")]),
    ("sourcery", "low", [f"**nitpick (typo):** {TEXT}"]),
    ("graphite", None, [TEXT, FENCE, f"*Spotted by [Diamond]{LINK}*<i class='graphite__hidden'>Is this helpful?</i>"]),
    ("ellipsis", None, [TEXT, f"<sup>This comment was generated because it violated a rule: [r1]{LINK}.</sup>"]),
    (
        "seer",
        "high",
        [
            f"*Resolved in [`4f2c9ab`]{LINK}*",
            f"**Bug:** {TEXT}\n<sub>Severity: HIGH</sub>\n<!-- BUG_PREDICTION -->",
            PROMPT.replace("<details>", "<details open>"),
            "_Did we get this right? :+1: / :-1: to inform future reviews._",
        ],
    ),
    ("macroscope", "high", ["<!-- MURMUR_IGNORE -->\n🟠 **High** `src/log.py:57`", TEXT, FENCE]),
    ("github-actions", None, [f"🚫 **[vale]** <sub>reported by [reviewdog]{LINK} :dog:</sub><br>{TEXT}"]),
    ("house-linter", None, [TEXT, "---", "> *React with 👍 if this was useful, or 👎 if not*"]),
    ("house-linter", None, [TEXT, "> <sup>Set the rules </sup><sup>in the dashboard.</sup>"]),
    ("person", None, [TEXT, FENCE]),
]
VERDICTS = [
    "✅ Addressed in commit 4f2c9ab",
    "✅ Addressed in commits 4f2c9ab to 77d01ce",
    f"✅ Addressed in [`4f2c9ab`]{LINK}",
    f"*Resolved in [`4f2c9ab`]{LINK}*",
    f"✅ Resolved in {'4f2c9ab0' * 5}",
    f"No longer relevant as of {'4f2c9ab0' * 5}",
    "✅ Confirmed as addressed by @ann",
    "EDIT: fixed in 4f2c9ab",
]


@pytest.mark.parametrize(
    ("title", "reviewer", "severity", "parts"), [(TITLE, *each) for each in TITLED] + [("", *each) for each in UNTITLED]
)
def test_the_finding_is_the_same_whatever_verdict_or_line_end_it_gets(title, reviewer, severity, parts):
    body = "\n\n".join(parts)
    expected = ParsedComment(title, TEXT, severity, FIX if FENCE in body else None, True)
    for variant in (body, body.replace("\n", "\r\n"), *(f"{body}\n\n{verdict}" for verdict in VERDICTS)):
        assert parse_comment(reviewer, variant) == expected


@pytest.mark.parametrize("title", ["Stop <code>a</code> early", "<s>Stop <code>a</code> early</s> ☑"])
def test_qodos_html_becomes_markdown(title):
    body = (
        f"{image('Remediation recommended')}\n\n1\\. {title} <code>🐞 Bug</code> <code>≡ Correctness</code>\n\n"
        f"<pre>\n<b><i>read&lt;T&gt;</i></b> never ends.\n</pre>\n\n{fold('Agent Prompt')}\n\n[Dismiss ↗]{LINK}"
    )
    assert parse_comment("qodo", body) == ("Stop `a` early", "`read<T>` never ends.", "medium", None, True)


def test_a_second_finding_in_coderabbits_comment_loses_its_header_too():
    body = "_⚠️ Potential issue_\n\n**It is **not** closed**\n\nA.\n\n---\n\n_⚠️ Potential issue_\n\n**Two**\n\nB."
    assert parse_comment("coderabbit", body)[:2] == ("It is **not** closed", "A.\n\n---\n\n**Two**\n\nB.")


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("⚠️ **Pass `**kwargs` on** | severity: `high`", ("Pass `**kwargs` on", "", "high")),
        ("💡 **Two\nlines** | severity: `low`\n\nWhy.", ("Two\nlines", "Why.", "low")),
        ("severity: `low`\n\n**Severity:** low\n\nWhy.", ("", "Why.", "low")),
        ("**Severity:** low\n\nWhy.", ("", "Why.", "low")),
        ("No **title** here.", ("", "No **title** here.", None)),
        ("**Title**\n\n```python\nleft_open()", ("Title", "```python\nleft_open()", None)),
    ],
)
def test_daydreams_first_line(opening, expected):
    assert parse_comment("daydream", f"{opening}\n\n{fold('🔮 Prompt for AI Agents')}\n\n{FOOTER}")[:3] == expected


def test_only_the_opening_paragraphs_are_a_rating():
    text = "Why.\n\n**Severity:** depends on the caller"
    assert without_rating(f"**Severity:** high\n\n**Confidence:** MEDIUM\n\n{text}") == without_rating(text) == text


@pytest.mark.parametrize(
    ("reviewer", "body"),
    [
        ("devin", '<!-- devin-review-comment {"id": "ANALYSIS_1"} -->\n\n📝 **Info: the order matches**\n\nIt does.'),
        ("devin", "✅ **Resolved**: the file is closed now.\n\nSee the new test."),
        ("coderabbit", "`@ann`, that explains it.\n\n<!-- <review_comment_withdrawn> -->"),
        ("coderabbit", "<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->\nWait a while."),
        ("codex", "You have reached your Codex usage limits."),
        ("claude", "Claude finished @ann's task"),
        ("sourcery", "**praise:** A clear test."),
        ("house-linter", "LGTM!"),
        ("house-linter", "Thanks for the fix!"),
        ("house-linter", "<!-- run 12 -->\n✅ Addressed in 4f2c9ab"),
        ("person", " \n"),
    ],
)
def test_notices_are_no_findings(reviewer, body):
    assert not parse_comment(reviewer, body).is_finding


def test_a_finding_may_open_with_thanks():
    assert parse_comment("gemini", "Thanks for updating the link! The anchor is still wrong.").is_finding
