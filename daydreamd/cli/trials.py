"""An experiment, or its preview, at the terminal."""

import json
from dataclasses import replace
from pathlib import Path

from daydreamd.backends import load_backend
from daydreamd.cli.sources import announce
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import dollars, progress_bars, say, show
from daydreamd.core.state.run import RunFolder
from daydreamd.eval import reach
from daydreamd.eval.blind import ITEMS
from daydreamd.eval.report import TABLES, summary_in
from daydreamd.experiments import preview as previews
from daydreamd.experiments import stages
from daydreamd.experiments.setup import Setup


def preview(setup: Setup, as_json: bool, plot: Path | None) -> None:
    provider, (corpus, gold) = load_backend(setup.config.backend), setup.load()
    announce(corpus, provider, every_exclusion=True)
    with progress_bars() as progress:
        seen = previews.preview(setup, corpus, gold, provider, progress)
    for line in _unit_lines(seen) if as_json else [seen.table().markdown()]:
        show(line)
    total = f"Estimated cost: {dollars(seen.total_cost())}. Budget: ${setup.config.budget_usd:g}."
    (say if as_json else show)(f"{len(seen.units)} units. {total}")
    if plot:
        _plot(seen, plot)


def run(setup: Setup) -> None:
    provider, (corpus, gold) = load_backend(setup.config.backend), setup.load()
    announce(corpus, provider, every_exclusion=False)
    made = stages.snapshot(setup, corpus, gold)
    with progress_bars() as progress:
        stages.run_stages(made, setup, progress=progress)
    show(summary_in(made.folder / TABLES))
    if setup.config.blind.enabled:
        show(f"To score: {made.private / ITEMS}")
    show(f"Cost: {dollars(made.metadata['cost_usd'])}\nRun: {made.folder}")


def stage(name: str, folder: Path, setup: Setup) -> None:
    opened = RunFolder.at(folder)
    if name in stages.SENDING_STAGES and (source := opened.metadata.get("source")):
        stages.require_still_sendable(opened, replace(setup, places=[Path(source)]), "Start again from `snapshot`.")
    with progress_bars() as progress:
        show(json.dumps(stages.run_stage(opened, setup, name, progress)))
    if name == "blind":
        say(f"To score: {opened.private / ITEMS}")


def tables(folder: Path, setup: Setup, out: Path | None) -> None:
    opened = RunFolder.at(folder)
    if out:
        stages.report(opened, setup, out)
    else:
        stages.run_stage(opened, setup, "stats")
    show(summary_in(out or opened.folder / TABLES))


def _unit_lines(seen: previews.Preview) -> list[str]:
    names = {doc.id: doc.name for doc in seen.corpus}
    return [
        json.dumps(
            unit.model_dump(include={"unit_id", "arm", "label", "score", "band", "distance"})
            | {"note_a": names[unit.note_a], "note_b": names.get(unit.note_b), "estimated_cost_usd": seen.cost([unit])}
        )
        for unit in seen.units
    ]


def _plot(seen: previews.Preview, file: Path) -> None:
    if not seen.gold or not (curves := reach.reach(seen.units)):
        raise DaydreamError("The plot needs a corpus with planted connections, and an arm that asks about pairs.")
    reach.plot(curves, len(seen.gold.bridges), seen.table().note, file)
