"""A night as Markdown."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from daydreamd.common.redaction import redact_code
from daydreamd.core.answers.critic import UNJUDGED
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.records import BOXES, Answer, Marks, Outcome, Status, Unit
from daydreamd.core.state.run import Row

CANNED = "The fake backend's answers are canned: no model read these notes."
WITHDRAWN = "withdrawn"
_STATUSES: dict[Status, str] = {
    "survivor": "survived",
    "killed": "killed",
    "duplicate": "repeated",
    "none": "no connection",
    "refused": "refused",
    "cut_off": "cut off",
    "malformed": "unreadable",
    "error": "failed",
    "unasked": "left for another night",
}
_REASONS = {
    "ok": "the critic kept it",
    "critic_off": "no critic ran",
    UNJUDGED: "the critic gave no verdict",
    "quote_not_found": "a quote is not in its note",
    "in_a_note": "a note already says it",
    "earlier_dream": "an earlier night had it",
    "same_night": "a dream above says it",
}
_MARKUP = re.compile(r"[\\`*\[\]<]|(?<=%)%|(?<!\w)[#_]")


def summary(outcomes: Sequence[Outcome], cost_usd: float) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    pairs = ", ".join(f"{counts[status]} {label}" for status, label in _STATUSES.items() if counts[status]) or "none"
    used = [usage for outcome in outcomes for usage in outcome.usage]
    models = ", ".join(sorted({usage.model_id for usage in used})) or "none"
    unpriced = sum(not usage.priced for usage in used)
    unknown = f", plus {unpriced} calls at an unknown price" if unpriced else ""
    return f"Pairs: {pairs}. Models: {models}. Cost: ${cost_usd:.2f}{unknown}."


def scouting_faults(run: Row) -> list[str]:
    return [f"While scouting: {fault}" for fault in run.get("scouting", {}).get("faults", [])[:3]]


@dataclass
class Morning:
    metadata: Row
    docs: Mapping[str, Doc]
    units: Mapping[str, Unit]
    outcomes: Sequence[Outcome]
    folder: Path
    marks: Mapping[str, Marks] = field(default_factory=dict)
    compact: bool = False
    anonymous: bool = False

    def render(self) -> str:
        return "\n\n".join([*self._head(), *self._survivors(), *self._set_aside(), *self._unanswered()]) + "\n"

    def _head(self) -> Iterator[str]:
        run, asked = self.metadata, len(self.outcomes) - len(self._having("unasked"))
        yield f"# Morning of {run['date']}: {len(self._having('survivor'))} of {asked} pairs survived"
        yield f"<!-- daydreamd run: {run['run_id']} | corpus: {run['vault']} | corpus_sha: {run['corpus_sha256']} -->"
        if run["backend"] == "fake":
            yield f"**{CANNED}**"
        yield f"{run['n_docs']} notes. {escaped(summary(self.outcomes, run['cost_usd']))}"
        if sent := run.get("scouting", {}).get("new_gists"):
            yield f"{sent} notes were sent for gists. Every note that is not held back goes to the provider once."
        yield from [] if self.anonymous else map(escaped, scouting_faults(run))
        for reason, why in sorted({(outcome.reason, outcome.detail) for outcome in self._having("unasked")}):
            stopped = "Stopped early." if self.anonymous else f"Stopped early. {escaped(why)}"
            yield why if reason == WITHDRAWN else stopped
        if self._having("survivor"):
            yield "Tick a box, and type any remark below it. `daydreamd review` records both, as does the next night."
        else:
            yield "Nothing survived this night." if self.outcomes else "No pair is left to ask until the notes change."

    def _survivors(self) -> Iterator[str]:
        ranked = sorted(self._having("survivor"), key=lambda outcome: outcome.reason == UNJUDGED)
        for number, outcome in enumerate(ranked, 1):
            yield from self._dream(f"## {number}.", outcome)

    def _set_aside(self) -> Iterator[str]:
        if outcomes := self._having("killed", "duplicate"):
            yield (
                f"<details><summary>{len(outcomes)} killed or repeated</summary>"
                if self.compact
                else "## Killed or repeated"
            )
            for number, outcome in enumerate(outcomes, 1):
                yield from self._dream(f"### k{number}.", outcome)
            if self.compact:
                yield "</details>"

    def _unanswered(self) -> Iterator[str]:
        if outcomes := self._having("none", "refused", "cut_off", "malformed", "error"):
            yield "## Pairs with no dream"
            yield "\n".join(
                f"- {self._sources(each)}: {_STATUSES[each.status]}{self._detail(each)}" for each in outcomes
            )

    def _dream(self, heading: str, outcome: Outcome) -> Iterator[str]:
        if not (answer := outcome.answer):
            return
        dream = f"{self.metadata['run_id']}/{outcome.unit_id}"
        yield f"{heading} {escaped(answer.connection)}\n<!-- dream: {dream} | status: {outcome.status} -->"
        yield reasoning(answer)
        yield from self._quotes(outcome, answer)
        if (why := self.units[outcome.unit_id].reason) and not self.anonymous:
            yield f"**Why this pair.** {escaped(why)}"
        reason = _REASONS.get(outcome.reason, f"the critic found it {outcome.reason}")
        score = self.units[outcome.unit_id].score
        yield f"Sources: {self._sources(outcome)} · score {score:.2f} · {reason}{self._detail(outcome)}"
        marks = self.marks.get(dream, Marks())
        yield from (boxes(marks.ticks), *marks.remarks)

    def _quotes(self, outcome: Outcome, answer: Answer) -> list[str]:
        if self.anonymous or outcome.reason == "quote_not_found":
            return []
        quotes = zip((answer.quote_a, answer.quote_b), self._notes(outcome), strict=True)
        return [f"> “{escaped(quoted)}” ({escaped(doc.name)})" for quoted, doc in quotes]

    def _detail(self, outcome: Outcome) -> str:
        return f" ({escaped(outcome.detail)})" if outcome.detail and not self.anonymous else ""

    def _sources(self, outcome: Outcome) -> str:
        return " and ".join("(redacted)" if self.anonymous else self._link(doc) for doc in self._notes(outcome))

    def _link(self, doc: Doc) -> str:
        if not doc.url:
            return escaped(doc.name)
        target = quote(doc.url, safe="/:%?=&#")
        if doc.url.startswith("file:"):
            target = quote(os.fsencode(os.path.relpath(url2pathname(urlsplit(doc.url).path), self.folder)))
        note, _, heading = doc.name.partition(".md#")  # a section of a long note
        if self.metadata["kind"] != "obsidian" or doc.source or re.search(r"[\[\]|#^<\n]|%%", note + heading):
            return f"[{escaped(doc.name)}]({target})"
        wikilink = f"[[{note}#{heading}]]" if heading else f"[[{note.removesuffix('.md')}]]"
        return wikilink if self.folder.is_relative_to(self.metadata["source"]) else f"{wikilink} ([open]({target}))"

    def _notes(self, outcome: Outcome) -> tuple[Doc, Doc]:
        unit = self.units[outcome.unit_id]
        return self.docs[unit.note_a], self.docs[unit.note_b]

    def _having(self, *statuses: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status in statuses]


def reasoning(answer: Answer, step: str = "Next step") -> str:
    return f"**Mechanism.** {escaped(answer.mechanism)}\n\n**{step}.** {escaped(answer.testable_implication)}"


def boxes(ticked: Collection[str] = (), offered: Iterable[str] = BOXES) -> str:
    return "\n".join(f"- [{' x'[box in ticked]}] {box}: {BOXES[box]}" for box in offered)


def escaped(text: str) -> str:
    """One line that cannot load an image, open a comment or tick a box."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(redact_code(text).text.split())).replace("\\<", "&lt;")
