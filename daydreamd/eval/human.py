"""Tables of a person's blind scores."""

from collections.abc import Sequence

from daydreamd.common.statistics import Rate, fisher, kappa, permutation, trend
from daydreamd.core.records import BANDS
from daydreamd.eval.blind import Scored
from daydreamd.eval.table import Table

_COMPARISONS = [("B3", "B1"), ("B6", "B1"), ("B3", "B4"), ("ranked", "B1"), ("ranked", "B7")]


def human_tables(scored: Sequence[Scored], shuffles: int, seed: int) -> list[Table]:
    firsts = [each for each in scored if not each.repeat_of]
    arms = {arm: [each for each in firsts if each.arm == arm] for arm in sorted({each.arm for each in firsts})}
    kept = {arm: Rate.among(each.keep for each in items) for arm, items in arms.items()}
    rates = [{"arm": arm, "KEEP": kept[arm], "KNOWN": Rate.among(each.known for each in arms[arm])} for arm in arms]
    return [
        Table("blind_rates", "Blind scores by arm", rates, "Repeats are left out."),
        _comparisons(kept, shuffles, seed),
        _bands(arms.get("B3", [])),
        _consistency(scored),
    ]


def _comparisons(kept: dict[str, Rate], shuffles: int, seed: int) -> Table:
    rows = [
        {"arm": arm, "against": other, "Fisher p": fisher(kept[arm], kept[other])}
        | {"permutation p": permutation(kept[arm], kept[other], shuffles, seed)}
        for arm, other in _COMPARISONS
        if arm in kept and other in kept
    ]
    return Table("blind_comparisons", "KEEP rates compared", rows, "One-sided.")


def _bands(items: Sequence[Scored]) -> Table:
    kept: dict[str, Rate] = {band: Rate.among(each.keep for each in items if each.band == band) for band in BANDS}
    z, p = trend(list(kept.values()))
    rows = [{**kept, "z": z, "p": p}] if items else []
    return Table("blind_bands", "KEEP rates over B3's bands", rows, "Cochran-Armitage, two-sided.")


def _consistency(scored: Sequence[Scored]) -> Table:
    keep = {each.item: each.keep for each in scored}
    first = [keep[each.repeat_of] for each in scored if each.repeat_of]
    again = [each.keep for each in scored if each.repeat_of]
    return Table("blind_repeats", "The scorer's consistency", [{"repeats": len(again), "kappa": kappa(first, again)}])
