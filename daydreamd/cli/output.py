"""Results go to standard output, and everything else to standard error."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from daydreamd.core.progress import Progress

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    _print(message, sys.stderr)


def show(result: str) -> None:
    _print(result, sys.stdout)


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:.2f}"


def _print(text: str, stream: TextIO) -> None:
    """A note's name can hold escape codes, or letters that the terminal lacks."""
    print(_CONTROL.sub("?", text).encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task)
            bars.update(tasks[task], completed=done, total=total)

        yield report
