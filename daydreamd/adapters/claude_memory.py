"""Claude Code's memory: one project's `memory` folder, the project's folder, or the folder of all projects."""

from pathlib import Path

from daydreamd.core.ingest.documents import Corpus, Skipped, load_markdown_folder


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    corpus = load_markdown_folder(path, ["*token*", "CLAUDE.md", "CLAUDE.local.md", *(excludes or [])])
    memories = [doc for doc in corpus if "memory" in Path(doc.name).parent.parts]
    if path.resolve().name == "memory" or not memories:
        return corpus
    ids = {doc.id for doc in memories}
    corpus.skipped += [Skipped(doc.name, "is not in a memory folder") for doc in corpus if doc.id not in ids]
    return Corpus(memories, corpus.skipped)
