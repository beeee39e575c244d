"""Results go to standard output, and everything else to standard error."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from daydreamd.common.progress import Progress, unreported

REDRAW_SECONDS = 0.1
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    _print(message, sys.stderr)


def show(result: str = "") -> None:
    _print(result, sys.stdout)


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:.2f}"


def _print(text: str, stream: TextIO) -> None:
    """Users' text can hold escape codes, or letters that the terminal lacks."""
    encoding = stream.encoding or "utf-8"
    try:
        print(_CONTROL.sub("?", text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # `head` has seen enough, which is no reason to leave the work half done
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Drawn at each report and not by a thread, which would keep a stage from forking workers."""
    if not sys.stderr.isatty():
        yield unreported
        return
    from rich import progress
    from rich.console import Console

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bars:
        tasks, drawn_at = dict[str, progress.TaskID](), 0.0

        def report(task: str, done: int, total: int) -> None:
            nonlocal drawn_at
            if task not in tasks:
                tasks[task] = bars.add_task(task, completed=done, total=total)  # which draws it
            bars.update(tasks[task], completed=done, total=total)
            if done == total or time.monotonic() - drawn_at > REDRAW_SECONDS:
                bars.refresh()
                drawn_at = time.monotonic()

        yield report
