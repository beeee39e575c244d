"""The `<details>` blocks of a comment."""

import re
from collections.abc import Iterator

# A tag that a sentence merely mentions neither starts a line nor has a summary.
_TAG = re.compile(
    r"(?:^[ \t>]*+|(?<=>))<details\b[^<>]*+>|<details\b[^<>]*+>(?=\s*+<summary)|(?P<closes></details>)",
    re.MULTILINE | re.IGNORECASE,
)
_SUMMARY = re.compile(r"\s*+<summary\b[^<>]*+>(?P<words>.{0,400}?)</summary>", re.DOTALL | re.IGNORECASE)
_FOR_AGENTS = re.compile(r"\b(?:prompt (?:for|to)|(?:agent|ai) prompt|committable suggestion)\b", re.IGNORECASE)


def without_folds(prose: str) -> str:
    return _replace_folds(prose, keep_content=False)


def unfolded(prose: str) -> str:
    """Keeps what the outer folds hold, unless that is a prompt for a coding agent."""
    return without_folds(_replace_folds(prose, keep_content=True))


def _replace_folds(prose: str, *, keep_content: bool) -> str:
    if "details" not in prose:
        return prose
    parts, position = [], 0
    for start, content, end in _outer_folds(prose):
        parts += [prose[position:start], _content(content) if keep_content else ""]
        position = end
    return "\n\n".join([*parts, prose[position:]])


def _content(fold: str) -> str:
    if not (summary := _SUMMARY.match(fold)):
        return fold
    return "" if _FOR_AGENTS.search(summary["words"]) else fold[summary.end() :]


def _outer_folds(prose: str) -> Iterator[tuple[int, str, int]]:
    opened: list[re.Match[str]] = []
    for tag in _TAG.finditer(prose):
        if not tag["closes"]:
            opened.append(tag)
        elif len(opened) > 1:
            opened.pop()
        elif opened:
            opener = opened.pop()
            yield opener.start(), prose[opener.end() : tag.start()], tag.end()
        elif prose[tag.start() - 1] == "\n":
            yield tag.start(), "", tag.end()
    if opened and _SUMMARY.match(prose, opened[0].end()):
        yield opened[0].start(), prose[opened[0].end() :], len(prose)
