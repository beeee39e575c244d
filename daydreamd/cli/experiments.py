"""The experiment commands. What each one does is said in the list of commands."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from cyclopts.types import PositiveInt
from pydantic import BaseModel

from daydreamd.cli.commands import Flag
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import show
from daydreamd.experiments.flags import PlaceFlags, RunFlags, StageFlags

if TYPE_CHECKING:
    from daydreamd.experiments.setup import Setup

Flags = Parameter(name="*", show_default=False)  # what is not given comes from the config


def run_all(
    config: Path,
    /,
    *,
    flags: Annotated[RunFlags | None, Flags] = None,
    dry_run: Flag = False,
    json: Flag = False,
    plot: Path | None = None,
) -> None:
    """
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
    """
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

        trials.stage(name, run, _setup(config, flags, run))

    return command


def stats(run: Path, config: Path, /, *, out: Path | None = None) -> None:
    """
    Parameters
    ----------
    out
        Write them into this folder, and leave the run as it is.
    """
    from daydreamd.cli import trials

    trials.tables(run, _setup(config, None, run), out)


def score(run: Path, /, *, unseal: Flag = False) -> None:
    """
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


def fetch_arxiv(
    *,
    out: Path = Path("data/public/arxiv-cs-2026"),
    n: PositiveInt = 40,
    query: str = "cat:cs.* AND submittedDate:[202601010000 TO 202612312359]",
    url: str = "https://export.arxiv.org/api/query",
) -> None:
    """
    Parameters
    ----------
    out
        The folder to pin them in.
    n
        How many, newest first.
    query
        An arXiv API search query.
    url
        The API's address.
    """
    from daydreamd.adapters.fetch_arxiv import fetch_arxiv as fetch

    show(f"Pinned {fetch(out, query, n, url)} abstracts in {out}.")


def _setup(config: Path, flags: BaseModel | None, run: Path | None = None) -> "Setup":
    from daydreamd.core.state.run import RunFolder
    from daydreamd.experiments.setup import read_setup

    earlier = RunFolder.at(run).metadata.get("overrides") if run else None
    return read_setup(config, flags.model_dump(exclude_unset=True) if flags else {}, earlier)


cards, embed, sample, generate = map(single_stage, ["cards", "embed", "sample", "generate"])
critic, dupgate, match_gold, blind = map(single_stage, ["critic", "dupgate", "match_gold", "blind"])
