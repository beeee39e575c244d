"""Which notes the scout reads together, when they do not all fit in one call."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from daydreamd.core.ingest.documents import Doc
from daydreamd.core.pairing.aim import Aim


def mixes(
    docs: Sequence[Doc], last_read: Mapping[str, int], aim: Aim, size: int, chance: random.Random
) -> Iterator[list[Doc]]:
    """Endless. Two thirds of each have waited longest, and the rest come from every folder, so that company changes.

    `last_read` is by id, and a note that is not in it has never been read.
    """
    waiting = _across_folders(docs, chance)
    unread = sorted((doc for doc in waiting if doc.id not in last_read), key=lambda doc: -(doc.modified or 0) // 86400)
    waiting = [*unread, *sorted((doc for doc in waiting if doc.id in last_read), key=lambda doc: last_read[doc.id])]
    while True:
        aimed = [doc for doc in waiting if doc.id in aim.note][: size // 2]
        favoured = [doc for doc in waiting if doc.id in aim.favoured][: size // 3]
        chosen = _first([*aimed, *favoured, *waiting], size - size // 3)
        mix = _first([*chosen, *_across_folders(docs, chance)], size)
        yield chance.sample(mix, len(mix))
        read = {doc.id for doc in mix}
        waiting.sort(key=lambda doc: doc.id in read)


def _across_folders(docs: Sequence[Doc], chance: random.Random) -> list[Doc]:
    """Shuffled, with a folder's share of any opening stretch as the square root of its size: a journal is not all."""
    sizes = Counter(doc.group for doc in docs)
    return sorted(docs, key=lambda doc: chance.random() * sizes[doc.group] ** 0.5)


def _first(docs: Iterable[Doc], count: int) -> list[Doc]:
    return list({doc.id: doc for doc in docs}.values())[:count]
