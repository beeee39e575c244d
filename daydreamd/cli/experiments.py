"""The experiment commands."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from pydantic import BaseModel

from daydreamd.cli.commands import Flag
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import show
from daydreamd.experiments.flags import PlaceFlags, RunFlags, StageFlags

if TYPE_CHECKING:
    from daydreamd.experiments.setup import Setup

Flags = Parameter(name="*", show_default=False)  # what is not given comes from the config

SINGLE_STAGES = {
    "cards": "Boil a run's notes down to claims.",
    "embed": "Embed a run's cards.",
    "sample": "Have each arm choose its units.",
    "generate": "Ask the generator about each unit.",
    "critic": "Have the critics weed the answers.",
    "dupgate": "Mark the answers that a note already states.",
    "match_gold": "Judge the answers against the planted connections.",
    "blind": "Seal the answers into a pack for a person to score.",
}


def run_all(
    config: Path,
    /,
    *,
    flags: Annotated[RunFlags | None, Flags] = None,
    dry_run: Flag = False,
    json: Flag = False,
    plot: Path | None = None,
) -> None:
    """Run every stage of an experiment, and write its tables. Flags win over the config.

    Parameters
    ----------
    config
        The experiment's config.yaml.
    dry_run
        Count each arm's units, planted pairs and estimated cost, and call no model.
    json
        In a dry run, print one JSON object a unit.
    plot
        In a dry run, draw planted pairs against pairs asked, into this .svg or .png file.
    """
    if (json or plot) and not dry_run:
        raise DaydreamError("--json and --plot are for a --dry-run. A run writes its units and its plot by itself.")
    if plot and plot.suffix.lower() not in (".svg", ".png"):
        raise DaydreamError(f"The plot {plot} must end in .svg or .png.")
    from daydreamd.cli import trials

    setup = _setup(config, flags)
    if dry_run:
        trials.preview(setup, json, plot)
    else:
        trials.run(setup)


def snapshot(config: Path, /, *, flags: Annotated[PlaceFlags | None, Flags] = None) -> None:
    """Freeze an experiment's corpus into a new run, and print the run's folder.

    Parameters
    ----------
    config
        The experiment's config.yaml.
    """
    from daydreamd.experiments import stages

    setup = _setup(config, flags)
    show(str(stages.snapshot(setup, *setup.load()).folder))


def single_stage(name: str) -> Callable[..., None]:
    def command(run: Path, config: Path, /, *, flags: Annotated[StageFlags | None, Flags] = None) -> None:
        from daydreamd.cli import trials

        trials.stage(name, run, _setup(config, flags))

    command.__name__, command.__doc__ = name, SINGLE_STAGES[name]
    return command


def stats(run: Path, config: Path, /, *, out: Path | None = None) -> None:
    """Rebuild a run's tables, with no model call.

    Parameters
    ----------
    out
        Write them into this folder, and leave the run as it is.
    """
    from daydreamd.cli import trials

    trials.tables(run, _setup(config, None), out)


def score(run: Path, /, *, unseal: Flag = False) -> None:
    """Count the ticks in a run's blind pack.

    Parameters
    ----------
    unseal
        Check the key against its hash, and join the ticks to their arms.
    """
    from daydreamd.core.state.run import RunFolder
    from daydreamd.eval import blind

    ticks = blind.read_ticks(opened := RunFolder.at(run))
    show(f"{len(ticks)} items: {sum(each.keep for each in ticks)} KEEP, {sum(each.known for each in ticks)} KNOWN.")
    if unseal:
        blind.unseal(opened)
        show(f"Wrote {opened.folder / blind.VERDICTS}. `daydreamd stats` now adds their tables.")


def _setup(config: Path, flags: BaseModel | None) -> "Setup":
    from daydreamd.experiments.setup import read_setup

    return read_setup(config, flags.model_dump(exclude_unset=True) if flags else {})


COMMANDS: list[Callable[..., None]] = [run_all, snapshot, *map(single_stage, SINGLE_STAGES), score, stats]
