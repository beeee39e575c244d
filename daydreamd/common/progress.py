from collections.abc import Callable, Collection, Generator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # the task, how much is done, and of how much
REPORT_EVERY = 100


def unreported(task: str, done: int, total: int) -> None:
    """For callers with nobody watching."""


def tracked(items: Collection[T], task: str, progress: Progress) -> Generator[T, None, None]:
    for done, item in enumerate(items):
        if done % REPORT_EVERY == 0:
            progress(task, done, len(items))
        yield item
    if items:
        progress(task, len(items), len(items))
