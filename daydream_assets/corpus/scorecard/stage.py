from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, NamedTuple

from daydream_assets.archive import Archive
from daydream_assets.corpus.options import ScorecardOptions
from daydream_assets.corpus.scorecard.fates import ACTED_ON
from daydream_assets.corpus.scorecard.pulls import UNSTATED, ClosedPull, ClosedPulls, Finding
from daydream_assets.corpus.scorecard.tally import Tally, unique_among
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.remembered.repositories import Repositories
from daydream_assets.mining.options import MiningOptions
from daydreamd.common.intervals import told_apart
from daydreamd.common.progress import Progress, tracked, unreported

if TYPE_CHECKING:
    from daydream_assets.mining.result import Mined

Row = dict[str, Any]
SEVERITIES = ("high", "medium", "low", UNSTATED)
EXAMPLES = ("unique and acted on", "accepted", "rejected", "ignored")


class Example(NamedTuple):
    closed_at: datetime
    repository: str
    number: int
    finding: Finding


class Scorecard:
    def __init__(self, groupings: Collection[str]) -> None:
        self.pull_requests = 0  # with findings
        self.examples = defaultdict[str, dict[str, Example]](dict)  # by reviewer, the newest of each kind
        # By grouping, then group, then reviewer.
        self._tallies: dict[str | None, dict[str, dict[str, Tally]]] = {by: {} for by in (None, *groupings)}

    def add(self, pull: ClosedPull) -> None:
        self.pull_requests += bool(pull.findings)
        unique = unique_among(pull.findings)
        for by, groups in self._tallies.items():
            for (group, reviewer), findings in _grouped(pull, by).items():
                groups.setdefault(group, defaultdict(Tally))[reviewer].add(findings, unique)
        for finding in pull.findings:
            self._offer(Example(pull.closed_at, pull.repository, pull.number, finding), unique or ())

    def rows(self, by: str | None = None) -> list[Row]:
        """A row for each reviewer, or for each reviewer in each group."""
        groups = self._tallies[by]
        names = sorted(groups, key=SEVERITIES.index if by == "severity" else str)
        return [({by: name} if by else {}) | row for name in names for row in _ranked(groups[name])]

    def _offer(self, example: Example, unique: Collection[Finding]) -> None:
        finding, kept = example.finding, self.examples[example.finding.reviewer]
        kind = EXAMPLES[0] if finding.fate in ACTED_ON and finding in unique else finding.fate
        if kind in EXAMPLES and (kind not in kept or kept[kind].closed_at < example.closed_at):
            kept[kind] = example


def scorecard(
    archive: Archive,
    options: ScorecardOptions,
    progress: Progress = unreported,
    *,
    groupings: Collection[str] = (),
    hidden: Callable[[str], bool] = lambda repository: False,
) -> Scorecard:
    """It can give its rows by `options.by` and by each of `groupings`."""
    pulls, since = ClosedPulls(archive, options.pinned_time()), options.earliest()
    card = Scorecard([*groupings, *filter(None, [options.by])])
    named = set(map(pulls.known.current_name, options.repo)) or {repository for repository, _ in pulls.sessions}
    wanted = {name for name in named if not hidden(name)}
    for pull in pulls.read(tracked(sorted(key for key in pulls.sessions if key[0] in wanted), "Scoring", progress)):
        if not since or pull.closed_at >= since:
            card.add(pull)
    return card


def scorecard_of_mined(
    archive: Archive, asked: MiningOptions, mined: "Mined", progress: Progress = unreported
) -> Scorecard | None:
    """Of all that the archive has of those repositories, and not only what was just read."""
    if not mined.pull_requests:
        return None
    return scorecard(archive, ScorecardOptions(repo=mined.repositories, since=asked.since), progress)


def refuse_unknown_repositories(archive: Archive, options: ScorecardOptions) -> None:
    """A mistyped name would pass for a repository that nobody reviews."""
    known = Repositories.of(archive).names() if options.repo else set()
    for name in (name for name in options.repo if name not in known):
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, n=1))
        raise DaydreamError(
            f"--repo {name} matches no repository that was mined or harvested into {archive.root}.{hint}"
        )


def _grouped(pull: ClosedPull, by: str | None) -> dict[tuple[str, str], Sequence[Finding]]:
    of_pull = f"{pull.closed_at:%Y-%m}" if by == "month" else pull.repository if by == "repository" else ""
    groups = defaultdict[tuple[str, str], list[Finding]](list)
    for finding in pull.findings:
        groups[finding.severity if by == "severity" else of_pull, finding.reviewer].append(finding)
    return dict(groups)


def _ranked(tallies: dict[str, Tally]) -> list[Row]:
    """By the interval's low end, so that two lucky findings do not lead."""
    shares = {name: share for name, tally in tallies.items() if (share := tally.acted_on.estimate())}
    order = sorted(tallies, key=lambda name: (-shares[name].low if name in shares else 1, name))

    def alike(name: str) -> list[str]:
        others = (other for other in order if other != name and other in shares and name in shares)
        return [other for other in others if not told_apart(shares[name], shares[other])]

    return [{"reviewer": name, **tallies[name].figures(), "not_told_apart_from": alike(name)} for name in order]
