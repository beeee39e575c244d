"""How many of the sides taken are right, and how many of the replies with a side are found."""

from collections.abc import Iterable
from typing import NamedTuple

from daydreamd.common.statistics import Rate


class Figures(NamedTuple):
    right: int
    taken: int
    sided: int

    def __str__(self) -> str:
        return f"right {_share(self.right, self.taken)}, found {_share(self.right, self.sided)}"


def figures_of(readings: Iterable[tuple[str | None, str]], sides: tuple[str, ...] = ("agree", "dispute")) -> Figures:
    """Each reading is the side taken and the label."""
    pairs = list(readings)
    return Figures(
        right=sum(side in sides and side == label for side, label in pairs),
        taken=sum(side in sides for side, _ in pairs),
        sided=sum(label in sides for _, label in pairs),
    )


def _share(hits: int, total: int) -> str:
    if not total:
        return "0/0"
    low, high = Rate(hits, total).wilson
    return f"{hits}/{total} = {hits / total:.1%} ({low:.1%} to {high:.1%})"
