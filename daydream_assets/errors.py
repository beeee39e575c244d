from collections import defaultdict
from collections.abc import Iterator, Mapping

from daydreamd.common.errors import DaydreamError

__all__ = ["DamagedRun", "DaydreamError", "LaterFormat", "by_cause", "from_a_later_release"]

MOST_CAUSES, MOST_SESSIONS = 20, 3


class DamagedRun(DaydreamError):
    """One run cannot be read. The others go on."""


class LaterFormat(DamagedRun):
    """A later release wrote the session. Unlike a damaged one, it must not be written again."""


def from_a_later_release(found: int, known: int) -> str:
    return f"is from a later release: it has format {found}, and this one reads format {known}. Upgrade to use it"


def by_cause(failures: Mapping[str, str]) -> Iterator[str]:
    """A line for each cause, since one cause often fails many runs."""
    sessions_of = defaultdict(list)
    for session_id, cause in sorted(failures.items()):
        sessions_of[cause].append(session_id)
    for cause, sessions in list(sessions_of.items())[:MOST_CAUSES]:
        others = f" and {len(sessions) - MOST_SESSIONS:,} more" if len(sessions) > MOST_SESSIONS else ""
        yield f"{', '.join(sessions[:MOST_SESSIONS])}{others}: {cause}"
    if len(sessions_of) > MOST_CAUSES:
        yield f"There are {len(sessions_of) - MOST_CAUSES:,} more causes; the command line's --json lists every run."
