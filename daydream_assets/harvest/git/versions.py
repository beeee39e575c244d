"""One file when it was reviewed, and what it had become in the end."""

from collections.abc import Collection, Iterator, Mapping
from posixpath import basename, splitext
from typing import NamedTuple

from dulwich.objects import ObjectID

from daydream_assets.harvest.comparison.source import Source
from daydream_assets.harvest.git.repository.history import History

MOST_SUCCESSORS = 20
LEAST_SHARED = 0.5  # of a file's lines, for another file to be it under a new name; git's own threshold


class Versions(NamedTuple):
    """Only ids, so that many files' text can be fetched at once."""

    path: str
    reviewed: ObjectID | None
    final: ObjectID | None
    successors: list[ObjectID] | None  # where it may have moved if it is gone; None when those are too many

    @classmethod
    def of(cls, history: History, path: str, reviewed: str | None, final: str, new_path: str = "") -> "Versions":
        before = history.blob_id(reviewed, path) if reviewed else None
        after = (new_path and history.blob_id(final, new_path)) or history.blob_id(final, path)
        if not (reviewed and before) or after:
            return cls(path, before, after, [])
        added = history.added_files(reviewed, final)
        if before in added.values():
            return cls(path, before, before, [])
        return cls(path, before, None, _likely_successors(added, path))

    @property
    def unchanged(self) -> bool:
        return self.reviewed == self.final

    def blobs(self) -> Iterator[ObjectID]:
        if not self.unchanged:
            yield from filter(None, (self.reviewed, self.final, *(self.successors or ())))

    def texts(self, history: History) -> tuple[Source, Source] | None:
        """A file that is not there is empty. None if it is not text, or cannot be followed."""
        reviewed = history.source(self.reviewed, self.path)
        if reviewed is None or self.successors is None:
            return None
        moved = most_alike(history, self.reviewed, self.successors, self.path)
        final = history.source(moved or self.final, self.path)
        return (reviewed, final) if final else None


def most_alike(history: History, blob: ObjectID | None, others: Collection[ObjectID], path: str) -> ObjectID | None:
    """The one that is this file under another name, if any is."""

    def lines(each: ObjectID | None) -> set[str]:
        return set(source.text.lines[1:-1]) if (source := history.source(each, path)) else set()

    own = lines(blob) if others else set()
    shared = {other: len(own & lines(other)) / max(1, len(own)) for other in others}
    return max((other for other in others if shared[other] >= LEAST_SHARED), key=shared.__getitem__, default=None)


def _likely_successors(added: Mapping[str, ObjectID], path: str) -> list[ObjectID] | None:
    namesakes = [blob for name, blob in added.items() if basename(name) == basename(path)]
    likely = namesakes or [blob for name, blob in added.items() if splitext(name)[1] == splitext(path)[1]]
    return likely if len(likely) <= MOST_SUCCESSORS else None
