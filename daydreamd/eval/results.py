"""What a run's stages wrote, joined into one row a unit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from daydreamd.common.config_files import Model
from daydreamd.common.statistics import Rate
from daydreamd.core.records import Outcome, Unit, Usage
from daydreamd.core.state.run import Row, RunFolder
from daydreamd.eval.gold import bridge_of
from daydreamd.eval.match import Match

_COLUMNS = {
    **dict.fromkeys(["unit_id", "arm", "group", "bridge", "status"], pl.String),
    **dict.fromkeys(["answered", "declined", "killed", "duplicate", "survived", "match", "lost"], pl.Boolean),
    "calls": pl.Int64,
    "cost_usd": pl.Float64,
    "priced": pl.Boolean,
}


class Criticism(BaseModel):
    unit_id: str
    verdict: Literal["keep", "kill", "error"]
    reason: str
    usage: list[Usage]


class Repeat(BaseModel):
    unit_id: str
    already_in_corpus: bool
    reason: str = ""
    nearest: str = ""


def by_unit(run: RunFolder, name: str, model: type[Model]) -> dict[str, Model]:
    return {vars(row)["unit_id"]: row for row in run.read(f"{name}.jsonl", model)}


@dataclass(frozen=True)
class Results:
    run: RunFolder

    @cached_property
    def metadata(self) -> Row:
        return self.run.metadata

    def counts(self, stage: str) -> Any:
        return self.metadata["stages"][stage]["counts"]

    @cached_property
    def units(self) -> list[Unit]:
        return self.run.units()

    @cached_property
    def arms(self) -> list[str]:
        return [arm["name"] for arm in self.counts("sample")["arms"]]

    @cached_property
    def generations(self) -> dict[str, Outcome]:
        return by_unit(self.run, "generations", Outcome)

    @cached_property
    def frame(self) -> pl.DataFrame:
        critic, repeats = by_unit(self.run, "critic", Criticism), by_unit(self.run, "dupgate", Repeat)
        later = critic, repeats, by_unit(self.run, "match_gold", Match)
        rows = [_row(unit, self.generations[unit.unit_id], *later) for unit in self.units]
        return pl.DataFrame(rows, schema=_COLUMNS)

    def sound(self, **where: str) -> pl.DataFrame:
        """A failed call says nothing about a method, so its unit is in no rate. An abstention is in every one."""
        return self.frame.filter(~pl.col("lost"), **where)


def rate(units: pl.DataFrame, column: str) -> Rate:
    return Rate.among(units[column])


def recall(units: pl.DataFrame, surviving: bool = False) -> Rate:
    """Of the planted connections that these units could reach, those that an answer matched."""
    found = pl.col("match") & pl.col("survived") if surviving else pl.col("match")
    return rate(units.drop_nulls("bridge").group_by("bridge").agg(found.any()), "match")


def _row(
    unit: Unit, made: Outcome, critic: dict[str, Criticism], repeats: dict[str, Repeat], matches: dict[str, Match]
) -> Row:
    criticism, match = critic.get(unit.unit_id), matches.get(unit.unit_id)
    status = _status(made, criticism, repeats.get(unit.unit_id))
    return {
        "unit_id": unit.unit_id,
        "arm": unit.arm,
        "group": (unit.label or "").partition(":")[0],
        "bridge": bridge_of(unit.label),
        "status": status,
        "answered": made.answer is not None,
        "declined": status in ("none", "refused"),
        "killed": status == "killed",
        "duplicate": status == "duplicate",
        "survived": status == "survivor",
        "match": bool(match and match.match),
        "lost": status == "error" or bool(match and match.match is None),
        **_spent([*made.usage, *(criticism.usage if criticism else [])]),
    }


def _status(made: Outcome, criticism: Criticism | None, repeat: Repeat | None) -> str:
    if criticism and criticism.verdict != "keep":
        return "killed" if criticism.verdict == "kill" else "error"
    return "duplicate" if repeat and repeat.already_in_corpus else made.status


def _spent(used: list[Usage]) -> Row:
    return {
        "calls": len(used),
        "cost_usd": sum(each.cost_usd for each in used),
        "priced": all(each.priced for each in used),
    }
