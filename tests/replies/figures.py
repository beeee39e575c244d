"""How many of the sides taken are right, and how many of the replies with a side are found."""

import math
from collections.abc import Iterable
from typing import NamedTuple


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


def wilson_interval(hits: int, total: int, z: float = 1.96) -> tuple[float, float]:
    centre = hits + z * z / 2
    spread = z * math.sqrt(hits * (total - hits) / total + z * z / 4)
    return (centre - spread) / (total + z * z), (centre + spread) / (total + z * z)


def _share(hits: int, total: int) -> str:
    if not total:
        return "0/0"
    low, high = wilson_interval(hits, total)
    return f"{hits}/{total} = {hits / total:.1%} ({low:.1%} to {high:.1%})"
