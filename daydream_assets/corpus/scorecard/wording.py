"""The scorecard's columns and notes, as the terminal, Dagster and the report show them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daydream_assets.corpus.scorecard.stage import Row, Scorecard

NO_FINDINGS = "There are no findings on closed pull requests to score."
NOTES = (
    "Acted on means accepted, or that the lines changed. That is not the same as right: people also follow wrong "
    "advice, and pass over good advice. Rows are ranked by the low end of the interval.",
    "Findings on abandoned pull requests, and those that came after the close, are not in the share. Findings in "
    "review bodies, which have no thread, are not counted at all.",
)
# What the rarer columns hold. They are shown only when they hold something.
RARE = {
    "mixed_replies": "Mixed replies: one person agreed and another did not.",
    "unclear": "Unclear: the file changed, but nothing shows whether that answered the finding, as after a rewrite or "
    "a deletion. These are not in the share.",
    "commits_gone": "Commits gone: what became of these cannot be seen, so they are not in the share.",
    "overruled": "Overruled: your own label on the session contradicts these, so they are not in the share.",
}
HEADINGS = {
    "acted_on_share": "acted on",
    "acted_on_interval": "95% interval",
    "findings": "findings",
    "accepted": "accepted",
    "lines_changed": "lines changed",
    "rejected": "rejected",
    "mixed_replies": "mixed replies",
    "ignored": "ignored",
    "unclear": "unclear",
    "abandoned": "abandoned",
    "commits_gone": "commits gone",
    "overruled": "overruled",
    "findings_per_pull_request": "findings per PR",
    "too_late": "too late",
}


class Table(NamedTuple):
    headings: list[str]
    cells: list[list[str]]


def title(card: Scorecard) -> str:
    return f"What became of the findings on {card.pull_requests:,} closed pull request{'s' * (card.pull_requests > 1)}"


def columns(rows: Sequence[Row]) -> list[str]:
    return [name for name in HEADINGS if name not in RARE or any(row[name] for row in rows)]


def table(rows: Sequence[Row], by: str | None = None) -> Table:
    names = [*([by] if by else []), "reviewer", *columns(rows)]
    return Table([HEADINGS.get(name, name) for name in names], [[cell(row, name) for name in names] for row in rows])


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


def notes(rows: Sequence[Row]) -> list[str]:
    return [*NOTES, *(meaning for name, meaning in RARE.items() if any(row[name] for row in rows))]


def alike(rows: Sequence[Row]) -> Iterator[str]:
    """Groups in which no two differ, enough of them to hold every such pair."""
    like = {row["reviewer"]: row["not_told_apart_from"] for row in rows}
    groups: list[list[str]] = []
    for pair in ([name, other] for name, others in like.items() for other in others):
        if not any(set(pair) <= set(group) for group in groups):
            groups.append(_grown(pair, like))
    for *first, last in groups:
        yield f"{', '.join(first)} and {last} cannot be told apart on these findings."


def _grown(group: list[str], like: dict[str, list[str]]) -> list[str]:
    for name, others in like.items():
        group += [name] if set(group) <= set(others) else []
    return [name for name in like if name in group]
