"""Which of a diff's known findings each finding of an answer is."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct, structs

from daydream_assets.corpus.export.answers import read_answer
from daydream_assets.corpus.export.rows import Remark
from daydream_assets.corpus.matching import SAME_PROBLEM, similarity

Kind = Literal["accepted", "rejected", "duplicate", "unmatched"]
# For each finding of an answer, the positions of the known findings that it fits best.
Matcher = Callable[[Sequence[Remark], Sequence[Remark]], list[list[int]]]
PATH_PREFIXES = ("", "./", "b/", "a/")


class Match(Struct):
    finding: Remark
    kind: Kind
    known: Remark | None


def closest(said: Sequence[Remark], known: Sequence[Remark]) -> list[list[int]]:
    return [_closest_to(finding, known) for finding in said]


def match_answer(
    answer: str, accepted: Sequence[Remark], rejected: Sequence[Remark], matcher: Matcher = closest
) -> list[Match] | None:
    """None if the answer cannot be read. A known finding counts once, however often it is said."""
    if (read := read_answer(answer)) is None:
        return None
    known = [*accepted, *rejected]
    said = [_with_known_path(finding, known) for finding in read]
    matches, unsaid = [], set(range(len(known)))
    for finding, fits in zip(said, matcher(said, known), strict=True):
        if (position := min(unsaid.intersection(fits), default=None)) is not None:
            unsaid.remove(position)
            matches.append(Match(finding, "accepted" if position < len(accepted) else "rejected", known[position]))
        else:
            matches.append(Match(finding, "duplicate", known[fits[0]]) if fits else Match(finding, "unmatched", None))
    return matches


def _closest_to(finding: Remark, known: Sequence[Remark]) -> list[int]:
    """Never the second best, or saying one thing twice could earn two findings."""
    fits = [(similarity(finding, each), -abs((finding.line or 0) - (each.line or 0))) for each in known]
    best = max(fits, default=(0.0, 0))
    return [position for position, fit in enumerate(fits) if fit == best and best[0] >= SAME_PROBLEM]


def _with_known_path(finding: Remark, known: Sequence[Remark]) -> Remark:
    """Models copy git's `b/` along with a file's name."""
    paths = {each.path for each in known}
    spellings = ((finding.path or "").removeprefix(prefix) for prefix in PATH_PREFIXES)
    return structs.replace(finding, path=next((path for path in spellings if path in paths), finding.path))
