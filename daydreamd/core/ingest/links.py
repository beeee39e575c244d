"""Which note a link means."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote

from daydreamd.core.ingest.formats.markdown import Note
from daydreamd.core.ingest.words import fold

_WIKILINK = re.compile(r"\[\[([^\[\]|#\\\n]++)|\(\(([\da-f-]{36})\)\)|`[^`\n]++`")
_LINK = re.compile(r"\](?:\(|: )(?:<([^<>#\n]++)|([^()\[\]#\s]++))")
_SUFFIX = re.compile(r"\.(?:md|markdown|org|txt)$")


class Links:
    """Among these notes, by their paths. No file is opened."""

    def __init__(self, notes: Mapping[str, Note]) -> None:
        self._by_name: dict[str, str] = {}
        for path in notes:
            parts = _key(path).split("/")
            for name in [f"/{_key(path)}", *("/".join(parts[start:]) for start in range(len(parts)))]:
                self._by_name.setdefault(name, path)
        for path, note in notes.items():
            for name in filter(None, [note.title, *note.aliases, *note.ids]):
                self._by_name.setdefault(_key(name), path)

    def paths_in(self, text: str, source: str) -> list[str]:
        """The other notes that a text in the note `source` refers to."""
        written = [*map("".join, _WIKILINK.findall(text)), *map(unquote, map("".join, _LINK.findall(text)))]
        return sorted({path for target in filter(None, written) if (path := self._meant(target, source))} - {source})

    def _meant(self, target: str, source: str) -> str | None:
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), target.strip())).lstrip("/")
        name = _key(target)
        return self._by_name.get(f"/{_key(beside)}") or self._by_name.get(f"/{name}") or self._by_name.get(name)


def _key(name: str) -> str:
    return _SUFFIX.sub("", fold(name.strip()))
