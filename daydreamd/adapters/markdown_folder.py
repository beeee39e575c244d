"""A folder of Markdown files."""

from pathlib import Path

from daydreamd.core.ingest.documents import Corpus, load_markdown_folder


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    return load_markdown_folder(path, excludes)
