"""The scorecard, laid out for the page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from daydream_assets.corpus.options import GROUPINGS, ScorecardOptions
from daydream_assets.corpus.scorecard import wording
from daydream_assets.corpus.scorecard.stage import EXAMPLES, Example, Row, Scorecard, scorecard
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.privacy import Scrubber
from daydreamd.common.progress import Progress

MOST_COLUMNS = 12
LONGEST_QUOTE = 140


class Breakdown(NamedTuple):
    groups: list[str]
    left_out: int
    rows: dict[tuple[str, str], Row]  # by reviewer and group


class Quote(NamedTuple):
    kind: str
    text: str
    where: str
    url: str | None


def scorecard_of(snapshot: Snapshot, progress: Progress) -> Scorecard:
    """A page is passed around, so it leaves out the exclusion list's repositories. Licences bar nothing here."""
    options = ScorecardOptions(repo=snapshot.filters.repo, as_of=snapshot.filters.as_of)

    def excluded(repository: str) -> bool:
        return snapshot.barred.clearance([repository]).excluded

    return scorecard(snapshot.archive, options, progress, groupings=GROUPINGS, hidden=excluded)


def laid_out(card: Scorecard, snapshot: Snapshot) -> dict[str, Any]:
    rows = card.rows()
    return {
        "title": wording.title(card),
        "rows": rows,
        "columns": {name: wording.HEADINGS[name] for name in wording.columns(rows)},
        "alike": list(wording.alike(rows)),
        "notes": wording.notes(rows),
        "breakdowns": {by: _breakdown(card.rows(by), by) for by in GROUPINGS},
        "examples": {row["reviewer"]: list(_quotes(card.examples[row["reviewer"]], snapshot)) for row in rows},
    }


def _breakdown(rows: Sequence[Row], by: str) -> Breakdown:
    """The latest months, or the repositories with most findings."""
    sizes = Counter[str]()
    for row in (row for row in rows if row["rated"]):
        sizes[row[by]] += row["rated"]
    largest = [name for name, _ in sizes.most_common(MOST_COLUMNS)]
    groups = {"repository": largest, "month": sorted(sizes, reverse=True)[:MOST_COLUMNS]}.get(by, list(sizes))
    return Breakdown(groups, len(sizes) - len(groups), {(row["reviewer"], row[by]): row for row in rows})


def _quotes(examples: dict[str, Example], snapshot: Snapshot) -> Iterator[Quote]:
    for kind in (kind for kind in EXAMPLES if kind in examples):
        _, repository, number, finding = examples[kind]
        if run := snapshot.runs.get(finding.session_id):
            _, standing = next(snapshot.in_full([run.session_id]))
            said = " ".join(Scrubber(snapshot.logins(run, standing)).text(finding.title or finding.body).split())
            url = finding.url if (finding.url or "").startswith(("https://", "http://")) else None
            yield Quote(kind, said[:LONGEST_QUOTE] + "…" * (len(said) > LONGEST_QUOTE), f"{repository}#{number}", url)
