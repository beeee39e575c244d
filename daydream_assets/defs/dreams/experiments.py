"""An experiment's stages as assets. Each hands the next the run's folder, and imports the engine when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from daydream_assets.defs.dreams.resources import Backend, Experiment, given
from daydreamd.backends import load_backend

if TYPE_CHECKING:
    from daydreamd.experiments.setup import Setup

GROUP = "experiments"


@dg.asset(group_name=GROUP)
def experiment_estimate(experiment: Experiment, backend: Backend) -> dg.Output[None]:
    """The dry run: each arm's units, planted pairs and estimated cost. Calls no model."""
    from daydreamd.experiments.preview import preview

    setup = _setup(experiment, backend)
    seen = preview(setup, *setup.load(), load_backend(setup.config.backend))
    metadata = {"units": len(seen.units), "estimated_cost_usd": seen.total_cost(), "sent_to": seen.provider.destination}
    return dg.Output(None, metadata=metadata | {"arms": dg.MetadataValue.md(seen.table().markdown())})


@dg.asset(group_name=GROUP, deps=[experiment_estimate])
def experiment_units(experiment: Experiment, backend: Backend) -> dg.Output[str]:
    """A new run: the frozen corpus, its cards, and each arm's units."""
    from daydreamd.experiments.stages import snapshot

    setup = _setup(experiment, backend)
    return _advance(snapshot(setup, *setup.load()).folder, setup, "cards", "embed", "sample")


@dg.asset(group_name=GROUP)
def experiment_answers(experiment_units: str, experiment: Experiment, backend: Backend) -> dg.Output[str]:
    """The answers, after the critics, the duplicate gate and the gold match."""
    return _advance(Path(experiment_units), _setup(experiment, backend), "generate", "critic", "dupgate", "match_gold")


@dg.asset(group_name=GROUP)
def experiment_tables(experiment_answers: str, experiment: Experiment, backend: Backend) -> dg.Output[str]:
    """The blind pack, if the config asks for one, and the tables."""
    from daydreamd.eval.report import TABLES, summary_in

    made = _advance(folder := Path(experiment_answers), _setup(experiment, backend), "blind", "stats")
    return dg.Output(
        made.value, metadata={**made.metadata, "summary": dg.MetadataValue.md(summary_in(folder / TABLES))}
    )


ASSETS = [experiment_estimate, experiment_units, experiment_answers, experiment_tables]


def _setup(experiment: Experiment, backend: Backend) -> "Setup":
    from daydreamd.experiments.setup import read_setup

    if not experiment.config:
        raise dg.Failure("Set `config` in the experiment resource, for example to experiments/ranked/config.yaml.")
    return read_setup(Path(experiment.config).expanduser(), given(experiment=experiment, backend=backend))


def _advance(folder: Path, setup: "Setup", *stages: str) -> dg.Output[str]:
    from daydreamd.core.state.run import RunFolder
    from daydreamd.experiments.stages import run_stages

    run_stages(run := RunFolder.at(folder), setup, stages)
    facts = run.metadata
    counts = {name: facts["stages"][name]["counts"] for name in stages if name in facts["stages"]}
    return dg.Output(
        str(folder), metadata={**counts, "cost_usd": facts["cost_usd"], "run": dg.MetadataValue.path(folder)}
    )
