"""What every command shares: results go to standard output, and remarks and progress to standard error."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

from cyclopts import CycloptsError, Parameter
from pydantic import ValidationError

from daydream_assets.options import ArchiveOptions, problems
from daydream_assets.progress import Progress, quiet

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130
MOST_CAUSES_SHOWN = 20
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
FLAT = Parameter(name="*")
Where = Annotated[ArchiveOptions | None, FLAT]
AsJson = Annotated[bool, Parameter(name="--json", help="Print the whole result as one JSON object.")]


def show(text: str = "") -> None:
    print(_inert(text))


def note(text: str) -> None:
    print(_inert(text), file=sys.stderr)


def note_failures(failures: Mapping[str, str]) -> None:
    """A line for each cause, since one cause often fails many runs."""
    by_cause = defaultdict(list)
    for session_id, cause in sorted(failures.items()):
        by_cause[cause].append(session_id)
    for cause, sessions in list(by_cause.items())[:MOST_CAUSES_SHOWN]:
        others = f" and {len(sessions) - 3:,} more" if len(sessions) > 3 else ""
        note(f"{', '.join(sessions[:3])}{others}: {cause}")
    if len(by_cause) > MOST_CAUSES_SHOWN:
        note(f"There are {len(by_cause) - MOST_CAUSES_SHOWN:,} more causes; --json lists every run.")


def usage_problem(error: CycloptsError) -> str:
    if not isinstance(error.__cause__, ValidationError):
        return str(error)
    return problems(error.__cause__, lambda name: f"--{name.replace('_', '-')}")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield quiet
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task)
            bars.update(tasks[task], completed=done, total=total)

        yield report


def _inert(text: str) -> str:
    """Text from an archive must not steer the terminal."""
    return CONTROL_CHARACTERS.sub("\ufffd", text)
