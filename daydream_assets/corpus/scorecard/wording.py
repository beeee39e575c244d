"""The scorecard's columns and notes, as the terminal, Dagster and the report show them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daydream_assets.corpus.scorecard.stage import Row

NO_FINDINGS = "There are no findings on closed pull requests to score."
NOTES = (
    "Acted on means accepted, or that the lines changed. That is not the same as right: people also follow wrong "
    "advice, and pass over good advice.",
    "Findings on abandoned pull requests, and those that came after the close, are not in the share. Findings in "
    "review bodies, which have no thread, are not counted at all.",
)
# What the rarer columns hold. They are shown only when they hold something.
RARE = {
    "mixed_replies": "Mixed replies: one person agreed and another did not.",
    "commits_gone": "Commits gone: what became of these cannot be seen, so they are not in the share.",
    "overruled": "Overruled: your own label on the session contradicts these, so they are not in the share.",
}
HEADINGS = {
    "findings": "findings",
    "accepted": "accepted",
    "lines_changed": "lines changed",
    "rejected": "rejected",
    "mixed_replies": "mixed replies",
    "ignored": "ignored",
    "abandoned": "abandoned",
    "commits_gone": "commits gone",
    "overruled": "overruled",
    "acted_on_share": "acted on",
    "acted_on_interval": "95% interval",
    "findings_per_pull_request": "findings per PR",
    "too_late": "too late",
}


class Table(NamedTuple):
    headings: list[str]
    cells: list[list[str]]


def table(rows: Sequence[Row], by: str | None = None) -> Table:
    columns = [name for name in HEADINGS if name not in RARE or any(row[name] for row in rows)]
    columns = [*([by] if by else []), "reviewer", *columns]
    return Table([HEADINGS.get(name, name) for name in columns], [[cell(row, n) for n in columns] for row in rows])


def cell(row: Row, column: str) -> str:
    match column, row[column]:
        case _, None:
            return "-"
        case "acted_on_share", share:
            return f"{share:.0%}"
        case "acted_on_interval", (low, high):
            return f"{100 * low:.0f}-{high:.0%}"
        case "findings_per_pull_request", mean:
            return f"{mean:.1f}"
        case _, value:
            return f"{value:,}" if isinstance(value, int) else str(value)


def remarks(rows: Sequence[Row]) -> list[str]:
    """For the rows of all pull requests together."""
    return [*_alike(rows), *notes(rows)]


def notes(rows: Sequence[Row]) -> list[str]:
    return [*NOTES, *(meaning for name, meaning in RARE.items() if any(row[name] for row in rows))]


def _alike(rows: Sequence[Row]) -> Iterator[str]:
    """Groups in which no two differ, enough of them to hold every such pair."""
    alike = {row["reviewer"]: set(row["not_told_apart_from"]) for row in rows}
    names, groups = list(alike), list[list[str]]()
    for start, name in enumerate(names):
        for other in names[start + 1 :]:
            if other in alike[name] and not any(name in group and other in group for group in groups):
                groups.append(_grown([name, other], names, alike))
    for *first, last in groups:
        yield f"{', '.join(first)} and {last} cannot be told apart on these findings."


def _grown(group: list[str], names: Sequence[str], alike: dict[str, set[str]]) -> list[str]:
    for name in names:
        group += [name] if alike[name].issuperset(group) else []
    return sorted(group, key=names.index)
