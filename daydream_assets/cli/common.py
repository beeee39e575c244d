"""What every command shares."""

from collections.abc import Mapping
from typing import Annotated

from cyclopts import CycloptsError, Parameter
from pydantic import ValidationError

from daydream_assets.errors import by_cause
from daydream_assets.options import ArchiveOptions
from daydreamd.common.config_files import problems
from daydreamd.common.terminal import say

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130
FLAT = Parameter(name="*")
Where = Annotated[ArchiveOptions | None, FLAT]
AsJson = Annotated[bool, Parameter(name="--json", help="Print the whole result as one JSON object.")]


def note_failures(failures: Mapping[str, str]) -> None:
    for line in by_cause(failures):
        say(line)


def usage_problem(error: CycloptsError) -> str:
    if not isinstance(error.__cause__, ValidationError):
        return str(error)
    return problems(error.__cause__, lambda name: f"--{name.replace('_', '-')}")
