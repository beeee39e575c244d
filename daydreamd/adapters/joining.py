"""Several sources as one corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus, Doc, Skipped
from daydreamd.core.ingest.exclusions import idle_exclusion
from daydreamd.core.options import Source


def joined(sources: Sequence[Source], corpora: Sequence[Corpus]) -> Corpus:
    """Adds the others to the first, each below its folder's name, as in `Zotero/On pumps`."""
    _require_apart(sources, corpora)
    first, shared = corpora[0], set(map(idle_exclusion, sources[0].exclude))
    for name, corpus in list(zip(_names(sources), corpora, strict=True))[1:]:
        first += [_below(name, doc) for doc in corpus]
        first.skipped += [Skipped(f"{name}/{note}", rule) for note, rule in corpus.skipped]
        first.cut += [f"{name}/{note}" for note in corpus.cut]
        first.unread += [f"{name}/{file}" for file in corpus.unread]
        first.by_name += [f"{name}/{note}" for note in corpus.by_name]
        first.reminders += corpus.reminders
        effective = shared.difference(corpus.unmatched)  # an exclusion that all share need match in only one
        first.unmatched = [notice for notice in first.unmatched if notice not in effective]
        first.unmatched += [f"{name}: {notice}" for notice in corpus.unmatched if notice not in shared]
        first.across_groups = False
    return first


def _below(source: str, doc: Doc) -> Doc:
    return replace(
        doc,
        id=f"{source}/{doc.id}",
        name=f"{source}/{doc.name}",
        path=doc.path and f"{source}/{doc.path}",
        group=f"{source}/{doc.group or ''}",
        links=tuple(f"{source}/{link}" for link in doc.links),
        source=source,
    )


def _names(sources: Sequence[Source]) -> Iterator[str]:
    seen = Counter[str]()
    for source in sources:
        seen[name := source.path.resolve().stem] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def _require_apart(sources: Sequence[Source], corpora: Sequence[Corpus]) -> None:
    """Else the outer one would send what the inner one's exclusions hold back."""
    for (outer, corpus), (inner, _) in permutations(zip(sources, corpora, strict=True), 2):
        folder = inner.path.resolve()
        is_read = any((doc.url or "").startswith(f"{folder.as_uri()}/") for doc in corpus)
        if is_read and folder.is_relative_to(outer.path.resolve()):
            raise DaydreamError(f"The source {inner.path} lies inside {outer.path}. Exclude it there, or drop it.")
