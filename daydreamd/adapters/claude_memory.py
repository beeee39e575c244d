"""Claude Code's memory: one project's `memory` folder, the project's folder, or the folder of all projects."""

from pathlib import Path

from daydreamd.core.ingest.documents import Corpus, Skipped
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.files import read_note
from daydreamd.core.ingest.folder import load_folder
from daydreamd.core.ingest.formats import MARKDOWN_SUFFIXES


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    exclusions = Exclusions.of(path, excludes, ["*token*", "CLAUDE.md", "CLAUDE.local.md"])
    corpus = load_folder(path, exclusions, read_note, MARKDOWN_SUFFIXES)  # text files there hold what tools printed
    corpus.unread.clear()  # transcripts, which nobody expects to be read
    memories = [doc for doc in corpus if "memory" in Path(doc.path or "").parent.parts]
    if path.resolve().name == "memory" or not memories:
        return corpus
    ids = {doc.id for doc in memories}
    corpus.skipped += [Skipped(doc.name, "is not in a memory folder") for doc in corpus if doc.id not in ids]
    corpus[:] = memories
    return corpus
