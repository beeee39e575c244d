import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from pydantic import ValidationError

from daydream_assets.cli.common import BAD_USAGE, FAILED, FLAT, INTERRUPTED, AsJson, Where, note_failures
from daydream_assets.cli.reviewers import show_scorecard
from daydream_assets.mining.options import MiningOptions, MiningWindow
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, JudgeOptions, SweepOptions
from daydreamd.common.config_files import problems
from daydreamd.common.terminal import progress_bars, say

if TYPE_CHECKING:
    from daydream_assets.mining.result import Mined


def mine(
    *repositories: Annotated[str, Parameter(name="OWNER[/REPO]", required=True)],
    window: Annotated[MiningWindow | None, FLAT] = None,
    where: Where = None,
    github: Annotated[GitHubOptions | None, FLAT] = None,
    clones: Annotated[CloneOptions | None, FLAT] = None,
    options: Annotated[SweepOptions | None, FLAT] = None,
    judging: Annotated[JudgeOptions | None, FLAT] = None,
    dry_run: bool = False,
    strict: bool = False,
    as_json: AsJson = False,
) -> int:
    """Find out what became of every review comment on closed pull requests, and score each reviewer.

    Args:
        repositories: A repository, or an account for all of its repositories.
        dry_run: Count the pull requests that would be read, but read none and write nothing to the archive.
        strict: Exit with status 1 if a pull request failed or mining stopped early.
    """
    from daydream_assets.annotation.mining import annotating_miner
    from daydream_assets.annotation.sweep import judge_for
    from daydream_assets.archive import Archive
    from daydream_assets.corpus.scorecard.stage import scorecard_of_mined
    from daydream_assets.harvest.stage import Harvester

    try:
        wanted = MiningOptions(repositories=list(repositories), **(window or MiningWindow()).model_dump())
    except ValidationError as error:
        say(f"Error: {problems(error)}")
        return BAD_USAGE
    archive, judge = (
        Archive(where or ArchiveOptions(), create=not dry_run, may_be_absent=True),
        judge_for(judging or JudgeOptions()),
    )
    with progress_bars() as progress:
        refresh = bool(options and options.refresh)
        harvester = Harvester(archive, github or GitHubOptions(), clones or CloneOptions(), refresh, dry_run, progress)
        miner, status = annotating_miner(harvester, judge), 0
        try:
            miner.mine(wanted)
        except KeyboardInterrupt:
            miner.result.stopped, status = "interrupted; mine again to go on from here", INTERRUPTED
        result = miner.result
        card = None if dry_run or status else scorecard_of_mined(archive, wanted, result, progress)
    note_failures(result.errors)
    for remark in (*(judge.remarks() if judge else ()), *_summary(result, wanted.since, dry_run=dry_run)):
        say(remark)
    if as_json:
        details = {"failures": result.errors, "stopped": result.stopped, "scorecard": card.rows() if card else []}
        print(json.dumps(result.counts() | details))
    elif card:
        show_scorecard(card)
    return status or (FAILED if result.found_only_errors or (strict and (result.errors or result.stopped)) else 0)


def _summary(result: "Mined", since: str | None, *, dry_run: bool) -> Iterator[str]:
    found_none = not (result.pull_requests or result.errors or result.stopped)
    if found_none and since:
        yield f"No pull request was closed within --since {since}. To go further back, widen it or leave it out."
    elif found_none or result.pull_requests:
        did = (
            f"would read {result.pending:,}" if dry_run else f"read {result.read:,}, with {result.sessions:,} sessions"
        )
        known = result.pull_requests - result.pending
        yield f"Of {result.pull_requests:,} closed pull requests, {did}; {max(0, known):,} were up to date."
    yield from result.notices()
    if result.more:
        yield "There are older pull requests. To go further back, raise --limit or give --since, such as --since 2y."
