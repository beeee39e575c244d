"""A pair of notes, and which pairs are not to be made."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc

Asked = Collection[tuple[str, str]]  # each pair as the digests of its two texts


@dataclass(frozen=True)
class Pair:
    a: Doc
    b: Doc
    score: float
    pairing: Literal["scout", "local"]
    reason: str

    @property
    def ids(self) -> frozenset[str]:
        return frozenset([self.a.id, self.b.id])


def distinct(docs: Sequence[Doc], preferred: Collection[str] = ()) -> list[Doc]:
    """One note with each text: one with a preferred id, or else the first."""
    in_order = sorted(docs, key=lambda doc: doc.id not in preferred)
    return list({doc.text: doc for doc in reversed(in_order)}.values())


def linked(corpus: Corpus) -> list[tuple[str, str]]:
    """The pairs that the owner has made already, as digests."""
    digests = {doc.id: digest(doc.text) for doc in corpus}
    return [(digests[doc.id], digests[link]) for doc in corpus for link in doc.links if link in digests]


def partners(docs: Sequence[Doc], pairs: Asked) -> list[set[int]]:
    """For each note, the places in `docs` of those that it makes one of these pairs with."""
    places = defaultdict(list)
    for place, doc in enumerate(docs):
        for known_as in doc.digests:
            places[known_as].append(place)
    found: list[set[int]] = [set() for _ in docs]
    for one, other in pairs:
        for a, b in product(places.get(one, []), places.get(other, [])):
            found[a].add(b)
            found[b].add(a)
    return found
