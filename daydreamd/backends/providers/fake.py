"""Canned answers, for the demo and tests: the same prompt always gets the same one."""

import json
import re
from collections import defaultdict
from functools import lru_cache
from itertools import combinations, product

from daydreamd.backends.base import Completion, Provider

_TAGGED = re.compile(r"^<(([a-z-]+)-[0-9a-f]{8})>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)


class Fake(Provider):
    name = "fake"
    default_model = "fake"

    @property
    def destination(self) -> str:
        return "nobody: the fake backend's answers are canned"

    def estimate(self, prompt: str, model: str) -> float:
        return 0.0

    def complete(self, prompt: str, *, model: str) -> Completion:
        tagged = [(tag, text) for _, tag, text in _TAGGED.findall(prompt)]
        notes = [text for tag, text in tagged if tag == "note"]
        text = _gists(notes) if notes else _reply(dict(tagged))
        return Completion(text, "fake-1", len(prompt.split()), len(text.split()), 0.0, {"canned": text})


def _reply(shown: dict[str, str]) -> str:
    """Each prompt is known by the tags around its material."""
    if "source" in shown:
        claims = [" ".join(sentence.split()[:30]) for sentence in _sentences(shown["source"])[:6]]
        return json.dumps({"cards": [{"claim": claim} for claim in claims]})
    if "gists" in shown:
        return _pairs(shown["gists"], shown["known"])
    if "planted" in shown:
        return json.dumps({"match": len(_shared(shown["planted"], shown["answer"])) > 2, "reason": "Canned."})
    if "note-a" not in shown:
        return "NONE"
    if "proposal" in shown:
        return json.dumps({"verdict": "keep", "reason": "ok"})
    return _connect(shown["note-a"], shown.get("note-b", shown["note-a"]))


def _gists(notes: list[str]) -> str:
    """A note's opening, its words that have a digit in them, and its longest."""
    gists = []
    for number, note in enumerate(notes, 1):
        telling = sorted(_long_words(note), key=lambda word: (not re.search(r"\d", word), -len(word), word))
        claim = " ".join(note.split()[:20])
        gists.append({"note": number, "subject": "Canned", "claim": claim, "pattern": " ".join(telling[:10])})
    return json.dumps({"gists": gists})


def _pairs(gists: str, known: str) -> str:
    """Those that share the most words which few other gists have."""
    lines = dict(enumerate(gists.split("\n"), 1))
    chosen = {number for number, line in lines.items() if line.startswith(f"{number}. [chosen]")}
    holders, shared = defaultdict(list), defaultdict(list)
    for number, line in lines.items():
        for word in sorted(_long_words(line.partition(" | ")[2])):
            holders[word].append(number)
    for word, numbers in holders.items():
        for pair in combinations(numbers, 2) if len(numbers) <= 4 else ():
            shared[pair].append(word)
    barred = set(known.split())
    new = [(a, b) for a, b in shared if f"{a}+{b}" not in barred and (not chosen or len(chosen & {a, b}) == 1)]
    best = sorted(new, key=lambda pair: (not re.search(r"\d", "".join(shared[pair])), -len(shared[pair])))[:60]
    reasons = {pair: f"Canned: both gists have {', '.join(shared[pair][:3])}." for pair in best}
    return json.dumps({"pairs": [{"a": a, "b": b, "reason": why, "strength": 3} for (a, b), why in reasons.items()]})


def _connect(a: str, b: str) -> str:
    """Quotes the two sentences that share the most long words."""
    quote_a, quote_b = max(product(_sentences(a), _sentences(b)), key=lambda two: len(_shared(*two)), default=("", ""))
    if not (shared := ", ".join(_shared(quote_a, quote_b)[:6])):
        return "NONE"
    return json.dumps(
        {
            "connection": f"Canned: {shared}",
            "mechanism": "No model read these notes. The fake backend quotes the sentences with most words in common.",
            "testable_implication": "Ask a real backend about this pair.",
            "quote_a": quote_a,
            "quote_b": quote_b,
        }
    )


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+|\n\n", text) if len(sentence.split()) > 4][:60]


def _shared(a: str, b: str) -> list[str]:
    return sorted(_long_words(a) & _long_words(b))


@lru_cache(maxsize=256)  # each sentence is compared with all of another note's
def _long_words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w[\w-]{4,}", text.lower()))
