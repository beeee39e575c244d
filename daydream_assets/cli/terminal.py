"""What every command shares: results go to standard output, and remarks and progress to standard error."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

from cyclopts import CycloptsError, Parameter
from pydantic import ValidationError

from daydream_assets.errors import by_cause
from daydream_assets.options import ArchiveOptions, problems
from daydream_assets.progress import Progress, quiet

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
FLAT = Parameter(name="*")
Where = Annotated[ArchiveOptions | None, FLAT]
AsJson = Annotated[bool, Parameter(name="--json", help="Print the whole result as one JSON object.")]


def show(text: str = "") -> None:
    print(_inert(text))


def note(text: str) -> None:
    print(_inert(text), file=sys.stderr)


def note_failures(failures: Mapping[str, str]) -> None:
    for line in by_cause(failures):
        note(line)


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
