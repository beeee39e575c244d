from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from posixpath import splitext

from daydream_assets.archive import Archive, Run
from daydream_assets.cores import on_every_core
from daydream_assets.errors import DamagedRun

SKILLS = {
    "beagle-python:review-python": "python",
    "beagle-react:review-frontend": "react",
    **{f"beagle-{stack}:review-{stack}": stack for stack in ("elixir", "go", "rust", "ios")},
}
BARE_NAMES = {name: stack for skill, stack in SKILLS.items() for name in (stack, skill.partition(":")[2])}
SUFFIXES = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".ts", ".tsx", ".js", ".jsx"), "react"),
    **dict.fromkeys((".ex", ".exs"), "elixir"),
    ".go": "go",
    ".rs": "rust",
    ".swift": "ios",
}
NOT_STACKS = ("generic", "structure")
RUNS_AT_ONCE = 500


def stack_of(skill: str | None, findings: Mapping[str, int], changed_files: Sequence[str]) -> str | None:
    """From the skill, else the stack with most findings, else with most files."""
    if stack := (SKILLS | BARE_NAMES).get((skill or "").lower()):
        return stack
    files = Counter(SUFFIXES[suffix] for path in changed_files if (suffix := splitext(path)[1].lower()) in SUFFIXES)
    candidates = [name for name in findings if name not in NOT_STACKS] or list(files)
    return max(sorted(candidates), key=lambda name: (findings.get(name, 0), files[name]), default=None)


def read_stacks(archive: Archive, runs: Iterable[Run]) -> Iterator[tuple[str, str | DamagedRun | None]]:
    """The stack of each run, or why it cannot be read."""
    return on_every_core(partial(_read_stack, archive), runs, RUNS_AT_ONCE)


def _read_stack(archive: Archive, run: Run) -> tuple[str, str | DamagedRun | None]:
    try:
        folder = archive.folder(run)
        files = folder.manifest().get("changed_files")
        names = list(map(str, files)) if isinstance(files, list) else []
        return run.session_id, stack_of(run.skill, folder.findings_by_stack()[0], names)
    except DamagedRun as error:
        return run.session_id, error
