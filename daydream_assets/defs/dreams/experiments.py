"""An experiment's stages as assets. Each goes on from the one before it, and imports the engine when it runs."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from daydream_assets.defs.dreams.launches import CHOSEN, Metadata, in_plain_words, last_metadata
from daydream_assets.defs.dreams.resources import Backend, Experiment, given
from daydreamd.backends import load_backend
from daydreamd.common.errors import DaydreamError
from daydreamd.core.options import carried_over

if TYPE_CHECKING:
    from daydreamd.core.state.run import RunFolder
    from daydreamd.experiments.setup import Setup

Stage = Callable[["Setup", Metadata], Metadata]


def experiment_estimate(setup: "Setup", earlier: Metadata) -> Metadata:
    """The dry run: each arm's units, planted pairs and estimated cost. Calls no model."""
    from daydreamd.experiments.preview import preview

    seen = preview(setup, *setup.load(), load_backend(setup.config.backend))
    metadata = {"units": len(seen.units), "estimated_cost_usd": seen.total_cost(), "sent_to": seen.provider.destination}
    return metadata | {"arms": dg.MetadataValue.md(seen.table().markdown())}


def experiment_units(setup: "Setup", earlier: Metadata) -> Metadata:
    """A new run: the frozen corpus, its cards, and each arm's units."""
    from daydreamd.experiments.stages import snapshot

    return _advance(snapshot(setup, *setup.load()), setup, "cards", "embed", "sample")


def experiment_answers(setup: "Setup", earlier: Metadata) -> Metadata:
    """The answers, after the critics, the duplicate gate and the gold match."""
    from daydreamd.experiments.stages import require_still_sendable

    require_still_sendable(run := _run_of(earlier), setup, "Materialize from `experiment_units` again.")
    return _advance(run, setup, "generate", "critic", "dupgate", "match_gold")


def experiment_tables(setup: "Setup", earlier: Metadata) -> Metadata:
    """The blind pack, if the config asks for one, and the tables."""
    from daydreamd.eval.report import TABLES, summary_in

    made = _advance(run := _run_of(earlier), setup, "blind", "stats")
    return made | {"summary": dg.MetadataValue.md(summary_in(run.folder / TABLES))}


def _asset(stage: Stage, after: Stage | None) -> dg.AssetsDefinition:
    deps = [after.__name__] if after else []

    @dg.asset(name=stage.__name__, description=stage.__doc__, deps=deps, group_name="experiments")
    def asset(
        context: dg.AssetExecutionContext, experiment: Experiment, backend: Backend
    ) -> dg.MaterializeResult[None]:
        changes = given(experiment=experiment, backend=backend)
        earlier = last_metadata(context, deps[0]) if deps else {}
        return dg.MaterializeResult(metadata=in_plain_words(lambda: _materialize(stage, earlier, changes)))

    return asset


STAGES: list[Stage] = [experiment_estimate, experiment_units, experiment_answers, experiment_tables]
ASSETS = list(map(_asset, STAGES, [None, *STAGES]))


def _materialize(stage: Stage, earlier: Metadata, changes: Metadata) -> Metadata:
    from daydreamd.experiments.setup import read_setup

    chosen = earlier.get(CHOSEN, {})
    if chosen and changes.get("config", chosen["config"]) != chosen["config"]:
        chosen = earlier = {}
    if "config" not in (chosen := carried_over(chosen, changes)):
        raise DaydreamError("Set `config` in the experiment resource, for example to experiments/ranked/config.yaml.")
    setup = read_setup(Path(chosen["config"]), chosen)
    return stage(setup, earlier) | {CHOSEN: dg.MetadataValue.json(chosen | {"backend": setup.config.backend})}


def _run_of(earlier: Metadata) -> "RunFolder":
    from daydreamd.core.state.run import RunFolder

    if "run" not in earlier:
        raise DaydreamError("The stage before this one has not run for this config. Materialize it first.")
    return RunFolder.at(Path(earlier["run"]))


def _advance(run: "RunFolder", setup: "Setup", *stages: str) -> Metadata:
    from daydreamd.experiments.stages import run_stages

    run_stages(run, setup, stages)
    facts = run.metadata
    counts = {name: facts["stages"][name]["counts"] for name in stages if name in facts["stages"]}
    return counts | {"cost_usd": facts["cost_usd"], "run": dg.MetadataValue.path(run.folder)}
