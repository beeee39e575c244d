"""The commands and their arguments."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.types import PositiveInt

from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import say, show
from daydreamd.core.options import Dream, Options, read_config

Flag = Annotated[bool, Parameter(negative=())]


def dream(
    path: Path | None = None,
    /,
    *,
    options: Annotated[Options | None, Parameter(name="*")] = None,
    config: Path | None = None,
    dry_run: Flag = False,
    json: Flag = False,
) -> None:
    """Pair notes, ask a model what connects them, and write a morning.

    Parameters
    ----------
    path
        The notes: a folder, or the file that the adapter reads.
    config
        A YAML file of these options and `path`. Flags win over it.
    dry_run
        List the pairs and their estimated cost, and call no model.
    json
        Print one JSON object a line, best first.
    """
    if config:
        base = read_config(config, path)
    elif path:
        base = Dream(path=path)
    else:
        raise DaydreamError("Give the path of your notes, or --config FILE.")
    from daydreamd.cli import nights

    chosen = base.overridden(options.model_dump(exclude_unset=True) if options else {})
    (nights.preview if dry_run else nights.run)(chosen, as_json=json)


def review(morning: Path = Path("morning.md"), /) -> None:
    """Record the ticks and remarks in a morning.

    Parameters
    ----------
    morning
        The file that you ticked.
    """
    from daydreamd.cli import marks

    marks.review(morning)


def demo(*, out: Path = Path("demo-morning.md")) -> None:
    """Dream on a few sample notes, with canned answers. Needs no key and no network.

    Parameters
    ----------
    out
        Where to write the morning.
    """
    from daydreamd.adapters import load_corpus
    from daydreamd.cli import nights
    from daydreamd.core.state.ledger import Ledger

    notes = Path(__file__).parents[1] / "sample_notes"
    Ledger.of(notes, "fake", load_corpus("markdown", notes)).start_over()
    nights.run(Dream(path=notes, out=out, backend="fake", pairing="local", n=4))
    say("The pairs are really ranked, but the answers are canned. For yours: daydreamd dream PATH --dry-run")


def fetch_arxiv(
    *,
    out: Path = Path("data/public/arxiv-cs-2026"),
    n: PositiveInt = 40,
    query: str = "cat:cs.* AND submittedDate:[202601010000 TO 202612312359]",
    url: str = "https://export.arxiv.org/api/query",
) -> None:
    """Save arXiv abstracts, for `dream --kind arxiv`.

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
