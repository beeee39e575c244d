"""A night's progress as MCP notifications."""

from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import count

from anyio import from_thread
from mcp.server.mcpserver import Context

from daydreamd.common.progress import Progress


def reported_to(context: Context) -> Progress:
    """For the thread in which the SDK runs a tool. It sends nothing to a client that did not ask for progress."""
    steps = count(1)  # the protocol wants a number that only grows, and each stage counts from 0

    def report(task: str, done: int, total: int) -> None:
        with suppress(CancelledError):  # a client that stops waiting must not end the night
            from_thread.run(context.report_progress, next(steps), None, f"{task}: {done} of {total}")

    return report
