"""Tables T1 to T9, and what a user would have got."""

from collections.abc import Iterator
from math import comb

import polars as pl

from daydreamd.common.statistics import Rate, enrichment, fisher, kappa, permutation
from daydreamd.core.pairing.cards import Card
from daydreamd.core.state.run import Row
from daydreamd.eval.gold import frozen_gold
from daydreamd.eval.reach import card_pool, is_planted, reach
from daydreamd.eval.results import Criticism, Results, by_unit, rate, recall
from daydreamd.eval.table import Table


def corpus(results: Results) -> Table:
    row = {"notes": results.metadata["n_docs"], "cards": results.counts("cards")["n_cards"]}
    row["notes with no card"] = results.counts("cards")["zero_card_docs"]
    if gold := frozen_gold(results.run):
        pool = card_pool(results.run.read("cards.jsonl", Card), gold)
        row |= {"planted pairs": len(gold.bridges), "decoy pairs": len(gold.decoys), "fillers": len(gold.fillers)}
        row |= {"card pairs": pool.of, "planted card pairs": pool.hits}
    return Table("T1", "T1. The corpus", [row])


def samplers(results: Results) -> Table:
    note = "p is hypergeometric, over all pairs of cards from different notes, or all pairs of notes."
    return Table("T2", "T2. Planted pairs drawn by arms that do not know them", list(_draws(results)), note)


def pools(results: Results) -> Table:
    rows = [
        {"pool": each["pool"], "card pairs": each["pairs"], "planted": each["planted"]}
        | {"planted per 100": 100 * Rate(each["planted"], each["pairs"]).share}
        for each in results.counts("sample")["pools"]
    ]
    return Table("pools", "Planted card pairs in each band", rows, "Counted over all pairs, not sampled.")


def oracle(results: Results) -> Table:
    groups = {group: results.sound(arm="S0", group=group) for group in ("planted", "decoy", "random")}
    rows = [
        {"group": group, "NONE": rate(units, "declined"), "answered": rate(units, "answered")}
        | {"survived": rate(units, "survived"), "recall": recall(units) if group == "planted" else None}
        for group, units in groups.items()
        if len(units)
    ]
    return Table("T3", "T3. S0 by group", rows, "Recall counts a match whether or not the answer was killed.")


def arms(results: Results) -> Table:
    note = "A unit lost to a failed call is in no rate. Cost is the generator's and the first critic's, at list price."
    return Table("T4", "T4. Each arm", [_arm(results, arm) for arm in results.arms], note)


def shuffled(results: Results, shuffles: int) -> Table:
    units = results.sound(arm="S0")
    planted, others = (rate(units.filter((pl.col("group") == "planted") == side), "survived") for side in (True, False))
    row = {"units": len(units), "planted": planted.of, "survivors": planted.hits + others.hits}
    test = {"planted survivors": planted.hits, "expected": planted.of * rate(units, "survived").share}
    test["p"] = permutation(planted, others, shuffles, results.metadata["seed"])
    return Table("T5", "T5. S0's planted flags, shuffled", [row | test] if planted.of else [])


def against_oracle(results: Results, name: str, arm: str) -> Table:
    ours, theirs = recall(results.sound(arm="S0")), recall(results.sound(arm=arm))
    rows = [{"S0 recall": ours, f"{arm} recall": theirs, "p": fisher(ours, theirs)}] if ours.of and theirs.of else []
    return Table(name, f"{name}. S0 against {arm}", rows, "Fisher's exact test, one-sided.")


def critics(results: Results) -> Table:
    matched = set(results.frame.filter("match")["unit_id"])
    deciding = _kept(results, "critic")
    rows = []
    for role in results.counts("critic")["roles"]:
        kept = _kept(results, role)
        both = [unit for unit in kept if unit in deciding]
        rows.append(
            {
                "critic": results.metadata["models"][role]["alias"],
                "kept": Rate.among(kept.values()),
                "planted connections kept": Rate.among(keep for unit, keep in kept.items() if unit in matched),
                "kappa with the first": kappa([deciding[unit] for unit in both], [kept[unit] for unit in both]),
            }
        )
    return Table("T8", "T8. The critics", rows, "The first decides.")


def fillers(results: Results, ceiling: float | None) -> Table:
    answered = {arm: rate(results.sound(arm=arm, group="filler"), "answered") for arm in results.arms}
    rows = [
        {
            "arm": arm,
            "answered": share,
            "ceiling": ceiling,
            "within": None if ceiling is None else share.share <= ceiling,
        }
        for arm, share in answered.items()
        if share.of
    ]
    return Table("T9", "T9. Answers about a filler alone", rows)


def delivered(results: Results) -> Table:
    rows = []
    for arm in results.arms if frozen_gold(results.run) else []:
        units = results.frame.filter(arm=arm)
        found, calls, cost = recall(units, surviving=True).hits, int(units["calls"].sum()), _cost(units)
        row = {"arm": arm, "planted connections that survive": found, "survivors": rate(units, "survived").hits}
        rows.append(
            row | {"calls": calls, "per call": _per(found, calls), "cost": cost, "per dollar": _per(found, cost)}
        )
    note = "Not pre-registered. Calls and cost are the generator's and the first critic's; cards come on top."
    return Table("delivered", "What a user gets", rows, note)


def _draws(results: Results) -> Iterator[Row]:
    if not (gold := frozen_gold(results.run)):
        return
    cards = card_pool(results.run.read("cards.jsonl", Card), gold)
    notes = Rate(len(gold.bridges), comb(results.metadata["n_docs"], 2))
    curves = reach(results.units)
    for arm in results.counts("sample")["arms"]:
        if arm["name"] in curves and not arm["sees_gold"]:
            units = [unit for unit in results.units if unit.arm == arm["name"]]
            drawn = Rate.among(map(is_planted, units))
            expected, p = enrichment(drawn, cards if units[0].card_a else notes)
            row = {"arm": arm["name"], "units": drawn.of, "planted": drawn.hits, "distinct": curves[arm["name"]][-1]}
            yield row | {"expected": expected, "p": p}


def _arm(results: Results, arm: str) -> Row:
    every, units = results.frame.filter(arm=arm), results.sound(arm=arm)
    recovered = recall(units)
    return {
        "arm": arm,
        "units": len(every),
        "lost": len(every) - len(units),
        "NONE": rate(units, "declined"),
        "unreadable": len(units.filter(pl.col("status").is_in(["malformed", "cut_off"]))),
        "killed": rate(units.filter("answered"), "killed"),
        "duplicates": rate(units, "duplicate").hits,
        "survivors": rate(units, "survived").hits,
        "reachable": recovered.of,
        "recovered": recovered.hits,
        "cost": _cost(every),
        "cost per recovery": _per(_cost(every), recovered.hits),
    }


def _kept(results: Results, role: str) -> dict[str, bool]:
    rows = by_unit(results.run, role, Criticism)
    return {unit: row.verdict == "keep" for unit, row in rows.items() if row.verdict != "error"}


def _cost(units: pl.DataFrame) -> float | None:
    return float(units["cost_usd"].sum()) if units["priced"].all() else None


def _per(amount: float | None, divisor: float | None) -> float | None:
    return amount / divisor if amount is not None and divisor else None
