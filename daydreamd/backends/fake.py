"""Canned answers, for the demo and tests: the same prompt always gets the same one."""

import json
import re
from itertools import product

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
        text = _reply({tag: text for _, tag, text in _TAGGED.findall(prompt)})
        return Completion(text, "fake-1", len(prompt.split()), len(text.split()), 0.0, {"canned": text})


def _reply(shown: dict[str, str]) -> str:
    """Each prompt is known by the tags around its material."""
    if "source" in shown:
        claims = [" ".join(sentence.split()[:30]) for sentence in _sentences(shown["source"])[:6]]
        return json.dumps({"cards": [{"claim": claim} for claim in claims]})
    if "planted" in shown:
        return json.dumps({"match": len(_shared(shown["planted"], shown["answer"])) > 2, "reason": "Canned."})
    if "note-a" not in shown:
        return "NONE"
    if "proposal" in shown:
        return json.dumps({"verdict": "keep", "reason": "ok"})
    return _connect(shown["note-a"], shown.get("note-b", shown["note-a"]))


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
    ours, theirs = (set(re.findall(r"\w[\w-]{4,}", text.lower())) for text in (a, b))
    return sorted(ours & theirs)
