"""Notes as the engine takes them: Markdown, links, and what is private."""

from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.ingest.exclusions import DEFAULT_EXCLUDES
from daydreamd.core.ingest.folder import load_markdown_folder

__all__ = ["DEFAULT_EXCLUDES", "Corpus", "Doc", "load_markdown_folder"]
