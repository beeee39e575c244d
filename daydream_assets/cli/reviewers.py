import json
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from daydream_assets.cli.common import FLAT, Where
from daydream_assets.corpus.options import ScorecardOptions
from daydream_assets.options import ArchiveOptions
from daydreamd.common.terminal import progress_bars, say, show

if TYPE_CHECKING:
    from daydream_assets.corpus.scorecard.stage import Scorecard

PROSE_WIDTH, GAP = 100, "  "


def reviewers(
    *,
    options: Annotated[ScorecardOptions | None, FLAT] = None,
    where: Where = None,
    as_json: Annotated[bool, Parameter(name="--json", help="Print a JSON list with an object for each row.")] = False,
) -> None:
    """Score each reviewer by what became of its findings. Reads only the archive."""
    from daydream_assets.archive import Archive
    from daydream_assets.corpus.scorecard.stage import refuse_unknown_repositories, scorecard

    archive, options = Archive(where or ArchiveOptions()), options or ScorecardOptions()
    refuse_unknown_repositories(archive, options)
    with progress_bars() as progress:
        card = scorecard(archive, options, progress)
    if as_json:
        print(json.dumps(card.rows(options.by)))
    else:
        show_scorecard(card, options.by)
    if not card.pull_requests and options.as_of:
        say("--as-of uses only what had been mined or harvested by then. To choose by date of closing, see --since.")


def show_scorecard(card: "Scorecard", by: str | None = None) -> None:
    from daydream_assets.corpus.scorecard import wording

    if not (rows := card.rows()):
        show(wording.NO_FINDINGS)
        return
    show(f"{wording.title(card)}:\n")
    headings, cells = wording.table(card.rows(by), by)
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for block in _blocks([*_on_two_lines(headings), *cells], 2 if by else 1, room):
        for line in zip(*block, strict=True):
            show(GAP.join(line).rstrip())
        show()
    for remark in (*(() if by else wording.alike(rows)), *wording.notes(rows)):
        show(textwrap.fill(remark, min(room, PROSE_WIDTH)))


def _on_two_lines(headings: Sequence[str]) -> tuple[list[str], list[str]]:
    parts = [each.partition(" ")[::2] if " " in each else ("", each) for each in headings]
    return [above for above, _ in parts], [below for _, below in parts]


def _blocks(lines: Sequence[Sequence[str]], names: int, room: int) -> Iterator[list[list[str]]]:
    """As many padded columns as fit, and then the next. The first ones hold names, which open every block."""
    columns = [
        [f"{text:{'<' if n < names else '>'}{max(map(len, column))}}" for text in column]
        for n, column in enumerate(zip(*lines, strict=True))
    ]
    block = columns[:names]
    for column in columns[names:]:
        if len(block) > names and len(GAP.join(each[0] for each in (*block, column))) > room:
            yield block
            block = columns[:names]
        block.append(column)
    yield block
