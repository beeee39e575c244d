"""Sources of documents: one module each, with a `load(path, excludes)`."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from daydreamd.adapters.joining import joined
from daydreamd.common.errors import DaydreamError
from daydreamd.common.plugins import load_plugin
from daydreamd.common.redaction import redact_code, redact_note
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc, Skipped
from daydreamd.core.ingest.exclusions import Exclusions, idle_exclusion
from daydreamd.core.ingest.formats import MARKDOWN_SUFFIXES
from daydreamd.core.options import Dream, Source
from daydreamd.core.state.exclusions import Exclusion, exclusions_at, exclusions_before_move

ADAPTERS = {
    "arxiv": "daydreamd.adapters.arxiv:load",
    "claude-memory": "daydreamd.adapters.claude_memory:load",
    "codebase": "daydreamd.adapters.codebase:load",
    "logseq": "daydreamd.adapters.logseq:load",
    "markdown": "daydreamd.adapters.markdown_folder:load",
    "obsidian": "daydreamd.adapters.obsidian:load",
    "reviews": "daydreamd.adapters.reviews:load",
    "synth": "daydreamd.adapters.synth:load",
    "zotero": "daydreamd.adapters.zotero:load",
}


def load_notes(options: Dream) -> Corpus:
    """All that a night reads. The first source's documents keep their ids and names, whatever joins them."""
    sources = options.every_source()
    return joined(sources, list(map(_load_source, sources)))


def _load_source(source: Source) -> Corpus:
    """Earlier nights' exclusions hold too. Only its notes can tell a vault that has moved, so that is read twice."""
    corpus = _load_without(source, earlier := exclusions_at(source.path))
    moved = exclusions_before_move(source.path, corpus)
    return _load_without(source, [*earlier, *moved]) if moved else corpus


def _load_without(source: Source, earlier: Sequence[Exclusion]) -> Corpus:
    globs = {glob: each for each in earlier for glob in each.globs_in(source.path) if glob not in source.exclude}
    corpus = load_corpus(source.kind, source.path, [*source.exclude, *globs], source.include)
    corpus.unmatched = [notice for notice in corpus.unmatched if notice not in map(idle_exclusion, globs)]
    rules = {rule for _, rule in corpus.skipped}
    corpus.reminders = list(_reminders(each for glob, each in globs.items() if f"matches {glob}" in rules))
    return corpus


def _reminders(exclusions: Iterable[Exclusion]) -> Iterator[str]:
    for path, glob in dict.fromkeys(exclusions):
        command = shlex.join(["daydreamd", "unexclude", str(path), glob])
        yield f"Still excluded, as on an earlier night: {glob}. To let it in: {command}"


def load_corpus(kind: str, path: Path, excludes: list[str] | None = None, includes: Iterable[str] = ()) -> Corpus:
    """Every adapter's documents pass through here, and leave without their secrets."""
    adapter = load_plugin("adapter", kind, ADAPTERS)
    if not path.exists():
        raise DaydreamError(f"{path} does not exist.")
    exclusions = Exclusions(path, excludes, includes)
    loaded = getattr(adapter, "load", adapter)(path, exclusions)
    corpus = loaded if isinstance(loaded, Corpus) else _excluding(loaded, exclusions)
    corpus[:] = [_redacted(doc, is_code=kind == "codebase" and not _is_markdown(doc)) for doc in corpus]
    corpus.skipped = [Skipped(_clean_name(name), rule) for name, rule in corpus.skipped]
    corpus.cut, corpus.unread = list(map(_clean_name, corpus.cut)), list(map(_clean_name, corpus.unread))
    corpus.by_name = [name for name, rule in corpus.skipped if exclusions.is_built_in(rule)]
    corpus.unmatched = list(exclusions.unmatched({rule for _, rule in corpus.skipped}))
    _require_distinct_ids(corpus, kind)
    return corpus


def _excluding(docs: list[Doc], exclusions: Exclusions) -> Corpus:
    """The floor, for an adapter that gives a plain list."""
    ruled = [(doc, exclusions.rule(str(doc.path or doc.name))) for doc in docs]
    return Corpus([doc for doc, rule in ruled if not rule], [Skipped(doc.name, rule) for doc, rule in ruled if rule])


def _is_markdown(doc: Doc) -> bool:
    return str(doc.path).lower().endswith(MARKDOWN_SUFFIXES)


def _redacted(doc: Doc, *, is_code: bool) -> Doc:
    text = _clean(doc.text, is_code=is_code)
    if text != doc.text:  # so that a stricter redaction brings no old pair back
        doc = replace(doc, text=text, sha=digest(text), file_sha=doc.file_sha or digest(doc.text))
    title, about = (value and _clean(value) for value in (doc.title, doc.about))
    path = doc.path and _clean_name(str(doc.path))
    return replace(doc, name=_clean_name(doc.name), path=path, title=title, about=about)


def _clean(text: str, *, is_code: bool = False) -> str:
    return (redact_code if is_code else redact_note)(text.encode(errors="replace").decode()).text


def _clean_name(name: str) -> str:
    """File names are not sent, and "Token - economics.md" must still lead to its note."""
    return _clean(name, is_code=True)


def _require_distinct_ids(corpus: Corpus, kind: str) -> None:
    seen: dict[str, Doc] = {}
    for doc in corpus:
        if (first := seen.setdefault(doc.id, doc)) is not doc:
            raise DaydreamError(f"The {kind} adapter gave {first.name} and {doc.name} the same id, {doc.id}.")
