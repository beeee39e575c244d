"""Cards: a note boiled down to claims that stand alone. Experiments compare them with whole notes."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel
from sklearn.decomposition import TruncatedSVD

from daydreamd.common import prompts
from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import digest
from daydreamd.core.calls import Calls
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.pairing.embedding import Embedder, Vectors, embed_cached, unit_rows
from daydreamd.core.pairing.passages import passages
from daydreamd.core.pairing.terms import counted, subject_stems, tf_idf
from daydreamd.core.records import Line

_PART_CHARACTERS = 9000
_MOST_CARDS = 6
_MOST_WORDS = 34
_ATTEMPTS = 2
_DIRECTIONS = 128


class Card(BaseModel):
    id: str
    source_note: str
    claim: Line
    entities: list[str] = []
    why_it_matters: str = ""
    confidence: str = "med"


def in_content_order(corpus: Corpus) -> list[Doc]:
    """Names can give a planted pair away, so no draw may depend on them."""
    return sorted(corpus, key=lambda doc: digest(doc.text))


def card_prompts(doc: Doc, attempt: int = 1) -> list[str]:
    """A long note is read in parts, so that none of it is ignored."""
    parts = textwrap.wrap(doc.text, _PART_CHARACTERS, expand_tabs=False, replace_whitespace=False)
    return [prompts.fill("cards", note=part, attempt=str(attempt)) for part in parts]


def model_cards(calls: Calls, doc: Doc, model: str) -> list[Card]:
    for attempt in range(1, _ATTEMPTS + 1):
        replies = [calls.ask(digest(doc.text)[:12], "cards", model, prompt) for prompt in card_prompts(doc, attempt)]
        cards = _numbered(doc, (fields for reply in replies for fields in _read_cards(reply.text)))
        if cards or not all(reply.text for reply in replies):  # a refusal or a failure is not asked again
            return cards
    return []


def sentence_cards(doc: Doc) -> list[Card]:
    """Cards with no model: sentences from all through the note."""
    found = [" ".join(passage.split()[:_MOST_WORDS]) for passage in passages(doc.text) if passage.strip()]
    chosen = np.linspace(0, len(found) - 1, min(len(found), _MOST_CARDS)).round().astype(int)
    return _numbered(doc, ({"claim": found[at]} for at in chosen))


def card_vectors(cards: Sequence[Card], embedder: Embedder | None, progress: Progress = unreported) -> Vectors:
    """With no embedder, the main directions of the claims' wording stand in for their meaning."""
    claims = [card.claim for card in cards]
    if not claims:
        return np.zeros((0, 1), np.float32)
    if embedder:
        return unit_rows(embed_cached(embedder, claims, progress).astype(np.float32))
    wording = tf_idf(counted(map(subject_stems, claims)))
    if min(wording.shape) <= _DIRECTIONS:
        return np.asarray(wording.toarray())
    return unit_rows(TruncatedSVD(_DIRECTIONS, random_state=0).fit_transform(wording))


def _numbered(doc: Doc, cards: Iterable[dict[str, Any]]) -> list[Card]:
    return [Card(id=f"{doc.id}-c{number}", source_note=doc.id, **fields) for number, fields in enumerate(cards, 1)]


def _read_cards(reply: str) -> Iterator[dict[str, Any]]:
    listed = [found for found in prompts.find_objects(reply, "claim") if isinstance(found["claim"], str)]
    for found in [found for found in listed if 0 < len(found["claim"].split()) <= _MOST_WORDS][:_MOST_CARDS]:
        entities, confidence = found.get("entities"), str(found.get("confidence")).lower()
        yield {
            "claim": found["claim"],
            "entities": list(map(str, entities[:8])) if isinstance(entities, list) else [],
            "why_it_matters": " ".join(str(found.get("why_it_matters") or "").split()[:24]),
            "confidence": confidence if confidence in ("high", "low") else "med",
        }
