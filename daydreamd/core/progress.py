from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the task, how much is done, and of how much


def unreported(task: str, done: int, total: int) -> None:
    """For callers with nobody watching."""
