from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from daydreamd.common.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def concurrently(
    task: str, work: Callable[[Item], Result], items: Sequence[Item], concurrency: int, progress: Progress
) -> list[Result]:
    """The results, in the order of the items."""
    pool = ThreadPoolExecutor(concurrency)
    try:
        futures = [pool.submit(work, item) for item in items]
        progress(task, 0, len(items))
        for done, _ in enumerate(as_completed(futures), 1):
            progress(task, done, len(items))
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)  # on Ctrl-C, calls in flight still finish and are saved
