"""The one form of a reviewer's answer: what training rows hold, and what an evaluation reads back."""

import re
from collections.abc import Iterator, Sequence

from daydream_assets.corpus.export.rows import Remark

NO_FINDINGS = "No problems found."
FORM = (
    "For each problem that you find, write `[path:line] title` on a line of its own, and explain it below. "
    f'If there is none, answer "{NO_FINDINGS}"'
)

_HEADING = re.compile(r"^\[(?P<path>.{0,1000}?):(?P<line>\d{1,9}|-)\](?: (?P<title>.*))?$", re.MULTILINE)
# A line of a body that would pass for a heading gets a backslash, as in Markdown.
_LOOKS_LIKE_A_HEADING = re.compile(r"^(?=\\*+\[.{0,1000}?:(?:\d{1,9}|-)\](?: |$))", re.MULTILINE)
_ESCAPE = re.compile(r"^\\(?=\\*+\[.{0,1000}?:(?:\d{1,9}|-)\](?: |$))", re.MULTILINE)
# What models make of it: `1. **a.py:7-9**: Title`, `### a.py, line 7`, `- [a.py] Title`.
_LOOSE_HEADING = re.compile(
    r"""^[ \t>#*+-]{0,12}+(?:\d{1,3}[.)][ ])?[*`]{0,3}+(?:File:[*` ]{0,4}+)?(?P<bracket>\[)?`?
    (?P<path>[\w./@+\[\]()-]{0,300}\.[A-Za-z]\w{0,11}|[\w./-]{0,300}[a-z]file)[*`]{0,3}+
    (?:(?::[ ]?L?|\#L|[,:]?[ ]\(?[Ll]ines?:?[ ])(?P<line>\d{1,9})(?:[-\u2013:]L?\d{1,9})?\)?
    |(?(bracket)(?=\](?!\())|(?!)))
    [\]*`]{0,4}+[ :\u2013\u2014-]*+(?P<title>.*)$""",
    re.MULTILINE | re.VERBOSE,
)
_SAYS_ALL_IS_WELL = re.compile(
    r"\W*+(?:(?:I (?:found|see) |there (?:are|were) )?no (?:\w+ )?(?:problems?|issues?|findings?|bugs?)"
    r"(?: (?:were |was )?(?:found|detected|to report))?(?: (?:in|with) th(?:is|e) \w+)?\W*+"
    r"|(?:lgtm|looks good(?: to me)?)\W*+){1,2}",
    re.IGNORECASE,
)
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


def write_answer(remarks: Sequence[Remark]) -> str:
    return "\n\n".join(map(_written, remarks)) or NO_FINDINGS


def read_answer(text: str) -> list[Remark] | None:
    """None if it has neither a finding nor the word that there is none."""
    text = _unwrapped(text.replace("\r\n", "\n").strip())
    headings = list(_HEADING.finditer(text)) or list(_LOOSE_HEADING.finditer(text))
    if headings:
        return list(_remarks(text, headings))
    verdict = text.partition("\n\n")[0]  # models go on to say why
    return [] if _SAYS_ALL_IS_WELL.fullmatch(verdict) else None


def _written(remark: Remark) -> str:
    heading = f"[{remark.path or ''}:{remark.line or '-'}] {' '.join(remark.title.split())}".rstrip()
    body = remark.body.replace("\r\n", "\n").strip()
    if "]" in body:  # most have none, and the pattern is slow to find that out
        body = _LOOKS_LIKE_A_HEADING.sub(r"\\", body)
    return f"{heading}\n{body}".rstrip()


def _unwrapped(text: str) -> str:
    """Without a model's thinking, or a fence around the whole."""
    if _HEADING.match(text):
        return text
    _, thought, answer = text.partition("</think>")
    text = answer.strip() if thought else "" if text.startswith("<think>") else text
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def _remarks(text: str, headings: Sequence[re.Match[str]]) -> Iterator[Remark]:
    ends = [*(each.start() for each in headings[1:]), len(text)]
    for heading, end in zip(headings, ends, strict=True):
        line = int(heading["line"]) if (heading["line"] or "").isdigit() else None
        body = _ESCAPE.sub("", text[heading.end() : end].strip())
        yield Remark(heading["path"] or None, line or None, (heading["title"] or "").strip(), body)
