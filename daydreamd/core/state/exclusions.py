"""The exclusions that nights were given. Each holds for every later reader of those notes, until it is lifted."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.ingest.files import printable
from daydreamd.core.options import Dream
from daydreamd.core.state.ledger import earlier_paths
from daydreamd.core.state.ledger_file import ledger_file, store_exclusions


class Exclusion(NamedTuple):
    path: Path  # the source for which it was given
    glob: str

    def globs_in(self, source: Path) -> Iterator[str]:
        """For the source `notes/work`, the glob `work/hr` that was given for `notes` is also `hr`."""
        yield self.glob
        below = _absolute(source).parts[len(self.path.parts) :] if _absolute(source).is_relative_to(self.path) else ()
        *folders, last = self.glob.replace("\\", "/").strip("/").split("/")
        for depth, folder in enumerate(folders, 1):
            rest = "/".join([*folders[depth:], last])
            if below and folder.casefold() == below[-1].casefold() and rest.strip("*/"):
                yield rest


def exclusions_at(source: Path) -> list[Exclusion]:
    """Those given for this path, for a folder above it, or for one inside it."""
    here = _absolute(source)
    return [each for each in _every_one() if here.is_relative_to(each.path) or each.path.is_relative_to(here)]


def exclusions_before_move(source: Path, notes: Sequence[Doc]) -> list[Exclusion]:
    """For a path that has had no night: those given for the same notes at another."""
    if not (known := _every_one()):
        return []
    paths, here = earlier_paths(source, notes), exclusions_at(source)
    return [each for each in known if each.path in paths and each not in here]


def remember_exclusions(options: Dream, notes: Sequence[Doc] = ()) -> None:
    """With `notes`, a vault that has moved takes its exclusions along."""
    moved = [each.glob for each in exclusions_before_move(options.path, notes)]
    with ledger_file() as db:
        store_exclusions(db, options.overridden({"exclude": moved}))


def lift_exclusions(source: Path, globs: Iterable[str]) -> None:
    here = _absolute(source)
    held = [each.glob for each in _every_one() if each.path == here]
    if unknown := [glob for glob in globs if glob not in held]:
        listed = f"Its exclusions are {', '.join(map(repr, held))}." if held else "It has none."
        raise DaydreamError(f"{unknown[0]!r} is not an exclusion of {source}. {listed}")
    with ledger_file() as db:
        db.executemany("DELETE FROM exclusions WHERE path = ? AND glob = ?", [(str(here), glob) for glob in globs])


def _every_one() -> list[Exclusion]:
    with ledger_file() as db:
        rows = db.execute("SELECT path, glob FROM exclusions ORDER BY rowid")
        return [Exclusion(Path(path), glob) for path, glob in rows]


def _absolute(source: Path) -> Path:
    return Path(printable(str(source.expanduser().resolve())))
