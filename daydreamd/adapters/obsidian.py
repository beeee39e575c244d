"""An Obsidian vault. Its comments, tags, links and settings are honoured in any folder of notes."""

from pathlib import Path

from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.folder import load_folder, read_titled_note


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    return load_folder(path, Exclusions.of(path, excludes, ["*.excalidraw.md"]), read_titled_note)
