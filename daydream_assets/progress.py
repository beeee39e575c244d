from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # what is being done, how much is done, of how much
REPORT_EVERY = 100


def quiet(task: str, done: int, total: int) -> None:
    pass


def tracked(items: Collection[T], task: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % REPORT_EVERY == 0:
            progress(task, done, len(items))
        yield item
    if items:
        progress(task, len(items), len(items))
