"""Which note a link means."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from daydreamd.core.ingest.markdown import Note
from daydreamd.core.ingest.words import fold


def resolve_links(notes: Mapping[str, Note]) -> dict[str, list[str]]:
    """For each note's path, the paths of the notes among these that it links to. No file is opened."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for path, note in notes.items():
        parts = _key(path).split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        for name in [f"/{tails[0]}", *tails, *map(_key, note.aliases)]:
            by_name[name].append(path)
    return {
        path: sorted({found for target in note.targets for found in _meant(target, path, by_name)} - {path})
        for path, note in notes.items()
    }


def _meant(target: str, source: str, by_name: Mapping[str, list[str]]) -> list[str]:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), target.strip())).lstrip("/")
    name = _key(target)
    return (by_name.get(f"/{_key(beside)}") or by_name.get(f"/{name}") or by_name.get(name, []))[:1]


def _key(name: str) -> str:
    return fold(name.strip()).removesuffix(".md").removesuffix(".markdown")
