"""Notes as the engine takes them: Markdown, links, and what is private."""

from daydreamd.core.ingest.documents import Corpus, Doc, load_markdown_folder
from daydreamd.core.ingest.exclusions import DEFAULT_EXCLUDES

__all__ = ["DEFAULT_EXCLUDES", "Corpus", "Doc", "load_markdown_folder"]
