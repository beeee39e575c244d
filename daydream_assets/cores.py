"""Spreading independent work over the machine's cores, where that is safe."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any, TypeVar

from daydream_assets.errors import DaydreamError
from daydreamd.common.batches import batched

T = TypeVar("T")
R = TypeVar("R")
MOST_WORKERS = 8  # one process takes in all their results
FEWEST_BATCHES = 4  # fewer are done sooner than workers start
_work: Callable[[Any], Any]  # set in each worker


def on_every_core(work: Callable[[T], R], items: Iterable[T], at_once: int) -> Generator[R, None, None]:
    """As `map`, in forked workers that take `at_once` items at a time.

    `work` can read anything in memory, but what it changes there is lost. It must not use SQLite or polars, which do
    not survive a fork.
    """
    batches = batched(items, at_once)
    first = list(islice(batches, FEWEST_BATCHES))
    workers = _workers() if len(first) == FEWEST_BATCHES else 0
    if workers > 1 and (pool := _forked(work, workers)):
        yield from _results(pool, chain(first, batches), ahead=3 * workers)
    else:
        yield from map(work, chain.from_iterable(chain(first, batches)))


@contextmanager
def meanwhile(work: Callable[[], R]) -> Iterator[list[R]]:
    """Do optional work on another core, under the same rules. Afterwards the list has its result, if it was done."""
    done: list[R] = []
    if _workers() > 1 and (pool := _forked(lambda _: work(), 1)):
        with pool:
            result = pool.submit(_do, [None])
            yield done
            with suppress(BrokenExecutor):
                done += result.result()
    else:
        yield done


def _workers() -> int:
    """Forking is safe only on Linux, and while no other thread can be holding a lock."""
    from multiprocessing import current_process

    if sys.platform != "linux" or threading.active_count() > 1 or current_process().daemon:
        return 0
    return min(len(os.sched_getaffinity(0)), MOST_WORKERS)


def _forked(work: Callable[[Any], Any], workers: int) -> Executor | None:
    """None if the system allows no more processes, or has no shared memory for their queues."""
    from concurrent.futures.process import ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    others = set(active_children())
    try:
        pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (work,))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about polars' idle threads
            pool.submit(_do, [])  # the first task forks them all
    except BaseException as error:
        for worker in set(active_children()) - others:  # a half-started pool never ends them, and our exit would wait
            worker.kill()
        if isinstance(error, OSError | RuntimeError):
            return None
        raise
    return pool


def _results(pool: Executor, batches: Iterator[list[Any]], ahead: int) -> Iterator[Any]:
    try:
        waiting = deque(pool.submit(_do, batch) for batch in islice(batches, ahead))
        while waiting:
            waiting.extend(pool.submit(_do, batch) for batch in islice(batches, 1))
            yield from waiting.popleft().result()
    except BrokenExecutor:
        raise DaydreamError("A worker process was killed, perhaps for want of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # the parent's open files are not ours to finalise
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker shares its parent's file locks, so an orphan would hold them for good."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(batch: Sequence[Any]) -> list[Any]:
    return [_work(item) for item in batch]
