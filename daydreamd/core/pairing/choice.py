"""From ranked pairs to a night's units."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from daydreamd.core.ingest.documents import Doc
from daydreamd.core.pairing.passages import sentences
from daydreamd.core.pairing.ranking import Pair
from daydreamd.core.pairing.terms import terms
from daydreamd.core.records import Question, Unit

MAX_CHARACTERS = 6000
GAP = "[…]"


def choose(ranked: Iterable[Pair], n: int, asked: Collection[tuple[str, str]] = ()) -> list[Unit]:
    """The best pairs, with no note in more than a tenth of them, or three."""
    pairs: list[Pair] = []
    rest = iter(ranked)
    while True:
        most = max(3, n // 10)
        units = list(islice(_spread(_remembered(pairs, rest), most, asked), n))
        if max(3, len(units) // 10) == most:
            return units
        n = len(units)  # a night that falls short has a smaller tenth


def _remembered(seen: list[Pair], rest: Iterator[Pair]) -> Iterator[Pair]:
    yield from seen
    for pair in rest:
        seen.append(pair)
        yield pair


def _spread(ranked: Iterable[Pair], most: int, asked: Collection[tuple[str, str]]) -> Iterator[Unit]:
    uses = Counter[str]()
    for pair in ranked:
        if max(uses[pair.a.id], uses[pair.b.id]) < most:
            question = about(pair.a, pair.b, pair.score)
            unit = Unit(unit_id=f"dream-{uses.total() // 2 + 1:04}", arm="ranked", **question.model_dump())
            if unit.texts not in asked:
                uses.update([pair.a.id, pair.b.id])
                yield unit


def about(a: Doc, b: Doc, score: float = 0) -> Question:
    """The question that shows both notes."""
    text_a, text_b = a.heading + excerpt(a.text, b.text), b.heading + excerpt(b.text, a.text)
    headings = a.heading, b.heading
    return Question(note_a=a.id, note_b=b.id, text_a=text_a, text_b=text_b, headings=headings, score=score)


def excerpt(text: str, partner: str) -> str:
    """A short note whole. Of a long one, the opening and the parts that bear most on its partner, in order."""
    if len(text) <= MAX_CHARACTERS:
        return text
    parts = _parts(text)
    relevance = _relevance(parts, partner)
    chosen, room = {0}, MAX_CHARACTERS - len(parts[0])
    for index in sorted(range(1, len(parts)), key=lambda index: -relevance[index]):
        if (size := len(parts[index]) + len(GAP) + 4) <= room:
            chosen.add(index)
            room -= size
    return "\n\n".join(parts[at] if not at or at - 1 in chosen else f"{GAP}\n\n{parts[at]}" for at in sorted(chosen))


def _parts(text: str) -> list[str]:
    """Paragraphs, with long ones cut at the ends of sentences."""
    parts = []
    for paragraph in filter(str.strip, text.split("\n\n")):
        if len(paragraph) <= MAX_CHARACTERS // 6:
            parts.append(paragraph)
        else:
            found = sentences(paragraph)
            parts += [" ".join(found[start : start + 3]) for start in range(0, len(found), 3)]
    return parts


def _relevance(parts: list[str], partner: str) -> list[float]:
    """Depends on the two notes alone, so the text to send stays the same as the vault grows."""
    theirs = set(terms(partner))
    shared = [sorted(theirs.intersection(terms(part))) for part in parts]
    spread = Counter(term for part in shared for term in part)
    return [sum(1 / spread[term] for term in part) for part in shared]
