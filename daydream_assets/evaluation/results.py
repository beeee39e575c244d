"""The file that keeps an evaluation: each answer with its matches, and what it was measured on."""

from pathlib import Path

import msgspec

from daydream_assets.errors import DaydreamError
from daydream_assets.evaluation.matches import Kind, Match
from daydreamd.common.storage import read_text

FORMAT = 1


class ScoredDiff(msgspec.Struct):
    id: str
    change: str  # the pull request, whose diffs are not independent
    accepted: int
    rejected: int
    answer: str
    matches: list[Match] | None  # None if the answer is unreadable

    def count(self, kind: Kind) -> int:
        return sum(each.kind == kind for each in self.matches or ())


class Results(msgspec.Struct):
    format: int
    reviewer: str
    matcher: str
    split: str
    export_sha256: str
    not_scored: dict[str, str]  # the cause, by id
    rows: list[ScoredDiff]

    @property
    def too_few_scored(self) -> bool:
        """Those that fail are seldom a fair sample, so a rate on the lesser part says nothing of the split."""
        return len(self.rows) < len(self.not_scored)

    def text(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self), indent=2).decode() + "\n"


def read_results(path: Path) -> Results:
    try:
        results = msgspec.json.decode(read_text(path), type=Results)
    except (msgspec.DecodeError, RecursionError) as error:
        raise DaydreamError(f"{path} is not the results of `daydream corpus evaluate`: {error}.") from None
    if results.format != FORMAT:
        raise DaydreamError(f"{path} has format {results.format}, and this release reads format {FORMAT}.")
    return results
