"""From ranked pairs to a night's units."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from daydreamd.core.ingest.documents import Doc
from daydreamd.core.pairing.pairs import Asked, Pair
from daydreamd.core.pairing.passages import sentences
from daydreamd.core.pairing.terms import terms
from daydreamd.core.records import Question, Unit

MAX_CHARACTERS = 6000
GAP = "[…]"


def choose(ranked: Iterable[Pair], n: int, asked: Asked = (), aimed: Collection[str] = ()) -> list[Unit]:
    """The first pairs, with no note but those aimed at in more than a tenth of them, or three."""
    pairs: list[Pair] = []
    rest = iter(ranked)
    while True:
        chosen = list(islice(spread(_remembered(pairs, rest), most_uses(n), asked, aimed), n))
        if most_uses(len(chosen)) == most_uses(n):
            return [_unit(number, *each) for number, each in enumerate(chosen, 1)]
        n = len(chosen)  # a night that falls short has a smaller tenth


def most_uses(pairs: int) -> int:
    return max(3, pairs // 10)


def _remembered(seen: list[Pair], rest: Iterator[Pair]) -> Iterator[Pair]:
    yield from seen
    for pair in rest:
        seen.append(pair)
        yield pair


def spread(ranked: Iterable[Pair], most: int, asked: Asked, aimed: Collection[str]) -> Iterator[tuple[Pair, Question]]:
    """Each pair once, less those asked before and those with a note that has been used `most` times."""
    uses, seen = Counter[str](), set()
    for pair in ranked:
        if pair.ids not in seen and max(uses[pair.a.id], uses[pair.b.id]) < most:
            seen.add(pair.ids)
            if (question := about(pair.a, pair.b, pair.score)).texts not in asked:
                uses.update(pair.ids.difference(aimed))
                yield pair, question


def _unit(number: int, pair: Pair, question: Question) -> Unit:
    return Unit(unit_id=f"dream-{number:04}", arm=pair.pairing, **question.model_dump() | {"reason": pair.reason})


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
