"""A night as Markdown: the dreams first, and the bookkeeping last."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from daydreamd.core.answers.critic import UNJUDGED
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.morning.markup import escaped, link, wikilink
from daydreamd.core.morning.passages import REDACTED, argument, boxes, evidence, pair_title, without_titles
from daydreamd.core.records import FrozenNote, Marks, Outcome, Status, Unit
from daydreamd.core.state.dreams import Finding, RecordedDream, finding_of
from daydreamd.core.state.run import Row
from daydreamd.core.state.snapshot import source_of

CANNED = "The fake backend's answers are canned: no model read these notes."
WITHDRAWN = "withdrawn"
UNREAD, SET_ASIDE, NO_DREAM, ABOUT = SECTIONS = (
    "## Unread from earlier mornings",
    "## Killed or repeated",
    "## Pairs with no dream",
    "## About this night",
)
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
    "quote_not_found": "A quote is not in its note",
    "in_a_note": "A note already says it",
    "earlier_dream": "An earlier night had it",
    "same_night": "A dream above says it",
    "restates_claim": "The critic found that it only restates a note",
    "not_checkable": "The critic found no way to check it",
    "already_known": "The critic found it like one that you knew",
    "unwanted": "The critic found it like one that you turned down",
}
_AIMS = {"note": "Aimed at the note {}.", "since": "Favours notes changed since {}.", "about": "You asked: {}"}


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
    unread: Sequence[RecordedDream] = ()  # of earlier nights, with their sources among `docs`
    compact: bool = False
    anonymous: bool = False

    def render(self) -> str:
        parts = self._head, self._survivors, self._unread, self._set_aside, self._unanswered, self._about
        return "\n\n".join(paragraph for part in parts for paragraph in part()) + "\n"

    def _head(self) -> Iterator[str]:
        run = self.metadata
        yield f"# Morning of {run['date']}\n<!-- daydreamd run: {run['run_id']} | corpus: {run['vault']} -->"
        if run["backend"] == "fake":
            yield f"**{CANNED}**"
        yield self._greeting()
        if not self.anonymous:
            yield from (aim.format(escaped(given)) for key, aim in _AIMS.items() if (given := run["config"].get(key)))
        for reason, why in sorted({(outcome.reason, outcome.detail) for outcome in self._having("unasked")}):
            stopped = "Stopped early." if self.anonymous else f"Stopped early. {escaped(why)}"
            yield why if reason == WITHDRAWN else stopped

    def _greeting(self) -> str:
        new = len(self._having("survivor"))
        nothing = "Nothing survived this night." if self.outcomes else "No pair is left to ask until the notes change."
        sentences = [f"{new} new dream{'s' * (new > 1)}." if new else nothing]
        if self.unread:
            sentences.append(f"{len(self.unread)} from earlier mornings still unread.")
        if new or self.unread:
            sentences.append("Tick a box under each, and type any remark below the boxes.")
        return " ".join(sentences)

    def _survivors(self) -> Iterator[str]:
        ranked = sorted(self._having("survivor"), key=lambda outcome: outcome.reason == UNJUDGED)
        for number, outcome in enumerate(ranked, 1):
            unjudged = "**Unjudged.** The critic gave no verdict." if outcome.reason == UNJUDGED else None
            yield from self._tonights(f"## {number}.", outcome, unjudged)

    def _unread(self) -> Iterator[str]:
        if self.unread:
            yield UNREAD
        for number, dream in enumerate(self.unread, len(self._having("survivor")) + 1):
            if dream.finding:
                yield from self._dream(f"### {number}.", dream.id, dream.finding, f"**Dreamt on** {dream.date}.")

    def _set_aside(self) -> Iterator[str]:
        if outcomes := self._having("killed", "duplicate"):
            yield f"<details><summary>{len(outcomes)} killed or repeated</summary>" if self.compact else SET_ASIDE
            for number, outcome in enumerate(outcomes, 1):
                why = _REASONS.get(outcome.reason, f"The critic found it {outcome.reason}")
                yield from self._tonights(f"### k{number}.", outcome, f"**Set aside.** {why}{self._detail(outcome)}.")
            if self.compact:
                yield "</details>"

    def _unanswered(self) -> Iterator[str]:
        if outcomes := self._having("none", "refused", "cut_off", "malformed", "error"):
            yield NO_DREAM
            yield "\n".join(
                f"- {' and '.join(map(self._link, self._notes(each)))}: {_STATUSES[each.status]}{self._detail(each)}"
                for each in outcomes
            )

    def _about(self) -> Iterator[str]:
        run = self.metadata
        yield ABOUT
        yield f"{run['n_docs']} notes. {escaped(summary(self.outcomes, run['cost_usd']))}"
        if sent := run.get("scouting", {}).get("new_gists"):
            yield f"{sent} notes were sent for gists. Every note that is not held back goes to the provider once."
        yield from [] if self.anonymous else map(escaped, scouting_faults(run))
        yield "`daydreamd review` records your ticks and remarks, and so does the next night."

    def _tonights(self, number: str, outcome: Outcome, comment: str | None) -> Iterator[str]:
        if outcome.answer:
            finding = finding_of(self.units[outcome.unit_id], outcome, outcome.answer, self._notes(outcome))
            yield from self._dream(number, f"{self.metadata['run_id']}/{outcome.unit_id}", finding, comment)

    def _dream(self, number: str, dream: str, finding: Finding, comment: str | None) -> Iterator[str]:
        title = "Two notes" if self.anonymous else escaped(pair_title(finding))
        yield f"{number} {title}\n<!-- dream: {dream} | status: {finding.status} -->"
        yield from self._body(finding)
        marks = self.marks.get(dream, Marks())
        yield from filter(None, [comment, boxes(marks.ticks), *marks.remarks])

    def _body(self, finding: Finding) -> Iterator[str]:
        if self.anonymous:
            yield from argument(without_titles(finding.answer, (self.docs[note.id] for note in finding.sources)))
            return
        yield from argument(finding.answer)
        yield from evidence(finding, self._link)
        if finding.why:
            yield f"**Why this pair.** {escaped(finding.why)}"

    def _detail(self, outcome: Outcome) -> str:
        return f" ({escaped(outcome.detail)})" if outcome.detail and not self.anonymous else ""

    def _link(self, note: FrozenNote) -> str:
        if self.anonymous:
            return REDACTED
        in_obsidian = self.metadata["kind"] == "obsidian" and self.folder.is_relative_to(self.metadata["source"])
        return (in_obsidian and wikilink(note)) or link(note, self.folder)

    def _notes(self, outcome: Outcome) -> tuple[FrozenNote, FrozenNote]:
        unit = self.units[outcome.unit_id]
        return source_of(self.docs[unit.note_a]), source_of(self.docs[unit.note_b])

    def _having(self, *statuses: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status in statuses]
