"""How many planted pairs an arm puts before the model, which takes no model to count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import comb
from pathlib import Path

from daydreamd.common.errors import MissingExtra
from daydreamd.common.statistics import Rate
from daydreamd.core.pairing.cards import Card
from daydreamd.core.records import Unit
from daydreamd.eval.gold import Gold


def is_planted(unit: Unit) -> bool:
    return (unit.label or "").startswith("planted:")


def reach(units: Iterable[Unit]) -> dict[str, list[int]]:
    """For each arm that asks about pairs: the distinct planted pairs among its first 0, 1, 2... units."""
    seen: set[tuple[str, str | None]] = set()
    gains: dict[str, list[int]] = {}
    for unit in units:
        if unit.note_b:
            gains.setdefault(unit.arm, [0]).append(is_planted(unit) and (unit.arm, unit.label) not in seen)
            seen.add((unit.arm, unit.label))
    return {arm: list(accumulate(steps)) for arm, steps in gains.items()}


def card_pool(cards: Sequence[Card], gold: Gold) -> Rate:
    """Of all pairs of cards from different notes, those from a planted pair."""
    sizes = Counter(card.source_note for card in cards)
    planted = sum(sizes[bridge.note_a] * sizes[bridge.note_b] for bridge in gold.bridges.values())
    return Rate(planted, comb(len(cards), 2) - sum(comb(size, 2) for size in sizes.values()))


def plot(curves: dict[str, list[int]], planted: int, caption: str, file: Path) -> None:
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError as error:
        raise MissingExtra("The plot", "plots") from error
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for number, (arm, found) in enumerate(curves.items()):  # arms often tie, so their dashes differ too
        axes.plot(found, label=f"{arm}: {found[-1]}", drawstyle="steps-post", ls=("-", "--", "-.", ":")[number % 4])
    axes.set(xlabel="Pairs asked", ylabel=f"Planted pairs among them, of {planted}", ylim=(-0.3, planted + 0.3))
    axes.set_title(caption, fontsize="medium")
    axes.locator_params(integer=True)
    figure.legend(loc="outside right upper")
    file.parent.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.hashsalt": "daydreamd", "svg.fonttype": "none"}):  # the same bytes each time
        figure.savefig(file, metadata={"Date": None})
