"""Comments in Markdown, and the code in which they mean nothing.

Code switches off comments and private marks, so only what is code beyond doubt counts as code.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_SYNTAXES = {
    r"%%": r"%%",  # Obsidian
    r"<!--": r"-->",
    r"\{>>": r"<<\}",  # CriticMarkup
    r"\{/\*": r"\*/\}",  # MDX
    r"\{%-? *comment *-?%\}": r"\{%-? *endcomment *-?%\}",  # Jekyll
    r"#\+begin_comment": r"#\+end_comment",  # Logseq and Org
    r"\[[^\[\]\n]{0,20}\]: *(?:#|<>) +(?=[(\"'])": r"[)\"'][ \t]*$",  # a link definition that nothing uses
}
_OPENER = re.compile("|".join(f"({opener})" for opener in _SYNTAXES), re.IGNORECASE)
_CLOSERS = [re.compile(closer, re.IGNORECASE | re.MULTILINE) for closer in _SYNTAXES.values()]
_LINE_WITH_BACKTICKS = re.compile(r"^[^`\n]*+`.*", re.MULTILINE)
_BACKTICKS = re.compile(r"(\\?)(`+)")


class Span(NamedTuple):
    start: int
    end: int


class Comment(NamedTuple):
    start: int
    end: int
    is_closed: bool


def without_comments(markdown: str) -> str:
    """An unclosed comment hides all that follows it."""
    return _without(markdown, _hidden(markdown), "")


def without_code(markdown: str) -> str:
    """Comments stay whole, with any code in them."""
    hidden = _hidden(markdown)
    return _without(markdown, [span for span in _code(markdown) if not _around(span.start, hidden)], " ")


def comments(markdown: str) -> Iterator[Comment]:
    position = 0
    while opener := _OPENER.search(markdown, position):
        if code := code_at(opener.start(), markdown):
            position = code.end
            continue
        closer = _CLOSERS[(opener.lastindex or 1) - 1].search(markdown, opener.end())
        if not closer or code_at(closer.start(), markdown):  # which was meant, the code or the comment?
            yield Comment(opener.start(), len(markdown), is_closed=False)
            return
        yield Comment(opener.start(), position := closer.end(), is_closed=True)


def code_at(position: int, markdown: str) -> Span | None:
    return _around(position, _code(markdown))


def blocks(markdown: str) -> Iterator[tuple["Token", Span]]:
    """The parser's blocks, each with the whole lines that it lies on."""
    starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    for token in _parser().parse(re.sub(r"\r(?!\n)", " ", markdown)):
        if token.map:
            yield token, Span(starts[token.map[0]], starts[token.map[1]] - 1)


def _hidden(markdown: str) -> list[Span]:
    return [Span(start, end) for start, end, _ in comments(markdown)]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")


@lru_cache(maxsize=2)
def _code(markdown: str) -> list[Span]:
    fences = list(_fences(markdown)) if "```" in markdown or "~~~" in markdown else []
    lines = (line for line in _LINE_WITH_BACKTICKS.finditer(markdown) if not _around(line.start(), fences))
    return sorted([*fences, *(span for line in lines for span in _inline_code(line))])


def _fences(markdown: str) -> Iterator[Span]:
    """Up to the first that is not closed: after it, a line that was meant to close a fence may open one."""
    for token, span in blocks(markdown):
        if token.type == "fence":
            lines = markdown.count("\n", *span) + 1
            if lines != len(token.content.removesuffix("\n").split("\n")) + 1 + bool(token.content):
                return
            yield span


def _inline_code(line: re.Match[str]) -> list[Span]:
    """None on a line with a stray backtick, which could pair with any other."""
    spans, opener = [], None
    for run in _BACKTICKS.finditer(line.string, *line.span()):
        if not opener:
            opener = None if run[1] else run
        elif run[2] == opener[2]:
            spans.append(Span(opener.start(), run.end()))
            opener = None
    return [] if opener else spans


def _around(position: int, spans: list[Span]) -> Span | None:
    index = bisect_right(spans, position, key=lambda span: span[0])
    return spans[index - 1] if index and position < spans[index - 1].end else None


def _without(text: str, spans: list[Span], filler: str) -> str:
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)]
    return filler.join(text[start:end] for start, end in zip(starts, ends, strict=True))
