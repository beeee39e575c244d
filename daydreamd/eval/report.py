"""A run's `tables/`, made from its files with no model call."""

import json
import logging
from pathlib import Path

from daydreamd.common.errors import MissingExtra
from daydreamd.common.storage import read_text, write_text
from daydreamd.core.state.run import Row, RunFolder
from daydreamd.eval import tables
from daydreamd.eval.blind import VERDICTS, Scored
from daydreamd.eval.decision import decide
from daydreamd.eval.gold import frozen_gold
from daydreamd.eval.human import human_tables
from daydreamd.eval.reach import is_planted, plot, reach
from daydreamd.eval.results import Results
from daydreamd.eval.table import Table

log = logging.getLogger(__name__)

CANNED = "The fake backend's answers are canned. These figures exercise the pipeline, and are not findings."
TABLES = "tables"


def write_report(run: RunFolder, shuffles: int, filler_ceiling: float | None, out: Path | None = None) -> Row:
    """With `out`, the run is left as it is."""
    results, folder = Results(run), out or run.folder / TABLES
    verdict, decision = decide(results)
    made = [decision, *_tables(results, shuffles, filler_ceiling), *(human := _human(results, shuffles))]
    banner = f"**{CANNED}**\n\n" if _is_canned(run) else ""
    for table in made:
        write_text(folder / f"{table.name}.md", banner + table.markdown())
        write_text(folder / f"{table.name}.csv", _marked(table).csv() if banner else table.csv())
    write_text(
        folder / "summary.md", f"# Results\n\n{banner}" + "\n".join(each.markdown() for each in made if each.rows)
    )
    if not (out and run.anonymised):  # the finds hold the notes' ideas
        _write_finds(results, out or run.private / TABLES)
    _plot(results, folder / "reach.svg")
    return {"tables": len(made), "human_track": bool(human), "decision": verdict}


def summary_in(folder: Path) -> str:
    return read_text(folder / "summary.md")


def _is_canned(run: RunFolder) -> bool:
    return any(stage.get("backend") == "fake" for stage in run.metadata["stages"].values())


def _tables(results: Results, shuffles: int, filler_ceiling: float | None) -> list[Table]:
    return [
        tables.delivered(results),
        tables.corpus(results),
        tables.samplers(results),
        tables.pools(results),
        tables.oracle(results),
        tables.arms(results),
        tables.shuffled(results, shuffles),
        tables.against_oracle(results, "T6", "B4"),
        tables.against_oracle(results, "T7", "S1"),
        tables.critics(results),
        tables.fillers(results, filler_ceiling),
    ]


def _human(results: Results, shuffles: int) -> list[Table]:
    if not (results.run.private / VERDICTS).exists():
        return []
    return human_tables(results.run.read(VERDICTS, Scored), shuffles, results.metadata["seed"])


def _marked(table: Table) -> Table:
    return table._replace(rows=[row | {"answers": "canned"} for row in table.rows])


def _write_finds(results: Results, folder: Path) -> None:
    """Surviving pairs that were not planted. They are never scored."""
    survivors = set(results.frame.filter("survived")["unit_id"])
    rows = [
        unit.model_dump(include={"unit_id", "arm", "note_a", "note_b", "label"})
        | results.generations[unit.unit_id].model_dump(include={"answer"})
        for unit in results.units
        if unit.unit_id in survivors and unit.note_b and not is_planted(unit)
    ]
    write_text(folder / "exploratory_finds.jsonl", "".join(f"{json.dumps(row, sort_keys=True)}\n" for row in rows))


def _plot(results: Results, file: Path) -> None:
    gold, curves = frozen_gold(results.run), reach(results.units)
    canned = results.metadata["stages"]["cards"].get("backend") == "fake"
    try:
        if gold and curves:
            plot(curves, len(gold.bridges), "Canned cards: not a finding" if canned else "", file)
    except MissingExtra as error:
        log.warning("%s", error)
