"""A folder of notes, in Markdown, Org or plain text."""

from pathlib import Path

from daydreamd.core.ingest import Corpus, load_markdown_folder


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    return load_markdown_folder(path, excludes)
