"""Whether an answer's evidence is really in its notes."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html.entities import html5

from daydreamd.core.ingest.words import words
from daydreamd.core.pairing.choice import GAP
from daydreamd.core.records import Answer, Unit

_FEWEST_WORDS = 3
_MOST_PIECES = 4
_MOST_CHARACTERS_SKIPPED = 600
_ELLIPSIS = re.compile(r"…|⋯|\.(?: ?\.){2,}")
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\](?![\](]))"
_HIDDEN = re.compile(
    "|".join(
        [
            rf"!\[\[[^\[\]\n]*+\]\]|!\[[^\[\]\n]*+\]{_TARGET}",  # embeds and images
            r"\[\^[^\[\]\s]++\]|\[![\w-]++\]|\[[xX]\](?= )|\^(?<= \^)[\w-]++$",  # footnotes, callouts, boxes, block ids
            r"\[\[[^\[\]|\n]*+\|",  # a wikilink's target, before its alias
            rf"\](?<!\]\]){_TARGET}",  # a link's target
            r"</?[a-zA-Z][\w-]*+(?:\s[^<>]{0,2000}+)?/?>",
        ]
    ),
    re.MULTILINE,
)
_WIKILINK_FOLDERS = re.compile(r"\[\[[^\[\]|#\n]*/")
_LATEX_COMMAND = re.compile(r"\\([a-zA-Z]+)")
_INSIDE_WORDS = re.compile(r"[\[\]*_~=`$]")


def quotes_hold(unit: Unit, answer: Answer) -> bool:
    return is_quoted(answer.quote_a, unit.text_a) and is_quoted(answer.quote_b, unit.text_b)


def with_quotes_in_place(unit: Unit, answer: Answer) -> Answer | None:
    """Models sometimes give each note's quote under the other's name. None if a quote is not there."""
    swapped = answer.model_copy(update={"quote_a": answer.quote_b, "quote_b": answer.quote_a})
    return next((each for each in (answer, swapped) if quotes_hold(unit, each)), None)


def is_quoted(quote: str, text: str) -> bool:
    """Word for word, as the note is typed or as it displays. Case and punctuation may differ, as models tidy those."""
    readings: list[Callable[[str], str]] = [str, _displayed, _displayed_without_folders]
    return any(_is_in(read(quote), read(text.replace(GAP, "\0"))) for read in readings)


def _displayed(markdown: str) -> str:
    symbols = _LATEX_COMMAND.sub(lambda command: html5.get(f"{command[1]};", " "), _HIDDEN.sub("", markdown))
    return _INSIDE_WORDS.sub("", html.unescape(symbols))


def _displayed_without_folders(markdown: str) -> str:
    """Some sites show `[[folder/Title]]` as its title alone."""
    return _displayed(_WIKILINK_FOLDERS.sub("[[", markdown))


def _is_in(quote: str, text: str) -> bool:
    """An ellipsis is either the note's own, or stands for words that the quote skips."""
    note = "|".join(_spaced(words(stretch)) for stretch in text.split("\0"))
    pieces = [piece for piece in map(words, _ELLIPSIS.split(quote)) if piece]
    return _follow_each_other([words(quote)], note) or (
        1 < len(pieces) <= _MOST_PIECES and _follow_each_other(pieces, note)
    )


def _follow_each_other(pieces: Sequence[list[str]], note: str) -> bool:
    if sum(map(len, pieces)) < _FEWEST_WORDS * len(pieces):  # scraps can be pieced together into anything
        return False
    ends = [found.end() for found in _occurrences(pieces[0], note)]
    for piece in pieces[1:]:
        ends = [found.end() for found in _occurrences(piece, note) if _is_soon_after(found.start(), ends)]
    return bool(ends)


def _occurrences(piece: list[str], note: str) -> Iterator[re.Match[str]]:
    return re.finditer(f" {re.escape(' '.join(piece))}(?= )", note)


def _is_soon_after(start: int, ends: Sequence[int]) -> bool:
    before = bisect_right(ends, start)
    return before > 0 and start - ends[before - 1] <= _MOST_CHARACTERS_SKIPPED


def _spaced(found: list[str]) -> str:
    return f" {' '.join(found)} "
