"""Whether an edit to the commented lines plainly answers the finding."""

import re

from daydream_assets.harvest.evidence import LineEdit
from daydream_assets.reviewers import ParsedComment

FEWEST_WORDS = 2
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")  # the parts of snake_case and camelCase names too
_COMMON = frozenset(
    """
    about after all already also and any are because been before being both but can class code const could def does each
    else false file for from func function has have here how import instead into its let line may might more must new
    none not null only other out return same self should since some still such than that the their them then there these
    they this those true use used uses using value var was were what when where which while will with would you your
    """.split()  # noqa: SIM905
)


def answers(edit: LineEdit, finding: ParsedComment) -> bool:
    """The edit brought in several of the finding's own words."""
    own = _words(f"{finding.title} {finding.text} {finding.suggestion or ''}")
    return len(own & (_words(edit.after) - _words(edit.before))) >= FEWEST_WORDS


def _words(text: str) -> set[str]:
    return set(map(str.lower, _WORD.findall(text))) - _COMMON
