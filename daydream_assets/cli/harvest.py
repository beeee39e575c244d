import json
from typing import TYPE_CHECKING, Annotated

from daydream_assets.cli.common import FAILED, FLAT, INTERRUPTED, AsJson, Where, note_failures
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, JudgeOptions, SweepOptions
from daydreamd.common.terminal import progress_bars, say

if TYPE_CHECKING:
    from daydream_assets.annotation.sweep import Sweep


def harvest(
    *,
    session: str | None = None,
    where: Where = None,
    github: Annotated[GitHubOptions | None, FLAT] = None,
    clones: Annotated[CloneOptions | None, FLAT] = None,
    options: Annotated[SweepOptions | None, FLAT] = None,
    judging: Annotated[JudgeOptions | None, FLAT] = None,
    dry_run: bool = False,
    strict: bool = False,
    as_json: AsJson = False,
) -> int:
    """Add an outcome and a reward to archived runs.

    Args:
        session: Only the sessions whose id starts with this.
        dry_run: Gather evidence and count, but write nothing to the archive.
        strict: Exit with status 1 if a session failed or the harvest stopped early.
    """
    from daydream_assets.annotation.sweep import Sweep, judge_for
    from daydream_assets.archive import Archive
    from daydream_assets.harvest.stage import Harvester

    archive = Archive(where or ArchiveOptions())
    sessions = [each for each in archive.session_ids() if each.startswith(session or "")]
    if session and not sessions:
        say(f"No run in {archive.root} has a session id that starts with {session!r}.")
    with progress_bars() as progress:
        refresh = bool(options and options.refresh)
        harvester = Harvester(archive, github or GitHubOptions(), clones or CloneOptions(), refresh, dry_run, progress)
        sweep = Sweep(harvester, sessions, judge_for(judging or JudgeOptions()))
        interrupted = _run_until_interrupted(sweep)
    _report(sweep, as_json=as_json)
    if interrupted:
        return INTERRUPTED
    incomplete = sweep.errors or sweep.harvested.stopped or (sweep.judge and sweep.judge.failures)
    return FAILED if strict and incomplete else 0


def _run_until_interrupted(sweep: "Sweep") -> bool:
    try:
        sweep.run()
    except KeyboardInterrupt:
        sweep.harvested.stopped = "interrupted; harvest again to go on from here"
        return True
    return False


def _report(sweep: "Sweep", *, as_json: bool) -> None:
    note_failures(sweep.errors)
    for remark in (*sweep.harvested.notices(), *(sweep.judge.remarks() if sweep.judge else ())):
        say(remark)
    if sweep.harvested.stopped:
        say(f"The sweep stopped early and kept what it had done: {sweep.harvested.stopped}.")
    details = {
        "failures": sweep.errors,
        "not_visible_in": sweep.harvested.not_visible,
        "stopped": sweep.harvested.stopped,
    }
    print(json.dumps(sweep.counts() | (details if as_json else {})))
