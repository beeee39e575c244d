"""Reading the owner's ticks and remarks."""

import re
from collections.abc import Iterator
from pathlib import Path

from daydreamd.common.errors import DaydreamError
from daydreamd.common.redaction import redact_note
from daydreamd.common.storage import digest, home, read_text, write_text
from daydreamd.core.ingest.documents import MORNING_MARKER
from daydreamd.core.morning.page import SECTIONS
from daydreamd.core.records import BOXES, Marks
from daydreamd.core.state.marks import record_marks

_RUN = re.compile(r"([\w-]+) \| corpus: ")
_DREAM = re.compile(r"^(?:#+ k?\d+\\?\. .*\n\s*)?<!-- dream: (\S+) .*?-->", re.MULTILINE)
_SECTION = re.compile(rf"^(?:{'|'.join(SECTIONS)}|<details><summary>\d|</details>)", re.MULTILINE)
_CLAIM = re.compile(r"^\*\*.+\*\*.*", re.MULTILINE)  # a dream's first line in bold
_LABELS = "Mechanism", "Next step", "Check this week", "Why this pair", "Set aside", "Unjudged", "Dreamt on"
_PRINTED = re.compile(rf"\*\*(?:{'|'.join(_LABELS)})\.?\*\*|> “|Sources: ")
_BOX = re.compile(rf"[ \t]*[-*+][ \t]*\[.{{0,3}}\][ \t*]*(?:{'|'.join(BOXES)})\b[*: ]*(?:{'|'.join(BOXES.values())})?")


def review(morning: Path) -> dict[str, Marks]:
    """Records what changed in the file, and keeps a copy as the owner left it. Gives each dream's marks in the file."""
    text = read_text(morning)
    if not (run := run_of(text)):
        raise DaydreamError(f"{morning} is not a morning that daydreamd wrote. It was left as it is.")
    record_marks(morning, found := marks_in(text))
    write_text(home() / "reviewed" / f"{run}-{digest(text)[:8]}.md", redact_note(text).text)
    return found


def review_before_replacing(morning: Path) -> str | None:
    """Gives the run whose morning is there. Refuses a file that is not ours: it may be a note."""
    if not morning.exists() or not (morning.is_dir() or morning.stat().st_size):
        return None
    review(morning)
    return run_of(read_text(morning))


def run_of(text: str) -> str | None:
    marker = MORNING_MARKER.search(text)
    return run[1] if marker and (run := _RUN.match(marker[1])) else None


def marks_in(text: str) -> dict[str, Marks]:
    parts = _DREAM.split(text)
    return {dream: _marks(block) for dream, block in zip(parts[1::2], parts[2::2], strict=True)}


def is_ticked(box: str, block: str) -> bool:
    return bool(re.search(rf"^[ \t]*[-*+][ \t]*\[ ?[xX✓✔] ?\][ \t*]*{box}\b", block, re.MULTILINE))


def _marks(block: str) -> Marks:
    block = _CLAIM.sub("", _SECTION.split(block)[0], count=1)
    remark = redact_note(re.sub(r"\n{3,}", "\n\n", "\n".join(_typed(block))).strip()).text
    return Marks(tuple(box for box in BOXES if is_ticked(box, block)), (remark,) if remark else ())


def _typed(block: str) -> Iterator[str]:
    """The lines of a dream that the owner added, and what they added to a box's line."""
    below_a_box = False
    for line in block.splitlines():
        if box := _BOX.match(line):
            below_a_box = True
            yield line[box.end() :].lstrip(" .,;:-")
        elif below_a_box or not _PRINTED.match(line):
            yield line.rstrip()
