"""Reading the owner's ticks."""

import re
from pathlib import Path

from daydreamd.common.errors import DaydreamError
from daydreamd.common.redaction import redact_note
from daydreamd.common.storage import home, read_text, write_text
from daydreamd.core.ingest.documents import MORNING_MARKER
from daydreamd.core.state.ledger import Ledger, Verdict

_RUN = re.compile(r"([\w-]+) \| corpus: ([\w-]+)")
_DREAM = re.compile(r"^(?:#+ k?\d+\\?\. (.*)\n\s*)?<!-- dream: (\S+) .*-->", re.MULTILINE)


def review(morning: Path) -> list[Verdict]:
    """Records the ticks, and keeps a copy of the file as the owner left it. Gives a verdict for every dream."""
    text = read_text(morning)
    marker = MORNING_MARKER.search(text)
    if not marker or not (ids := _RUN.match(marker[1])):
        raise DaydreamError(f"{morning} is not a morning that daydreamd wrote. It was left as it is.")
    parts = _DREAM.split(text)
    verdicts = [_verdict(*parts[start : start + 3]) for start in range(1, len(parts), 3)]
    Ledger(ids[2]).add_verdicts(verdicts)
    write_text(home() / "reviewed" / f"{ids[1]}.md", redact_note(text).text)
    return verdicts


def review_before_replacing(morning: Path) -> None:
    """Refuses a file that is not ours: it may be a note."""
    if morning.exists() and (morning.is_dir() or morning.stat().st_size):
        review(morning)


def is_ticked(box: str, block: str) -> bool:
    return bool(re.search(rf"^[ \t]*[-*+][ \t]*\[ ?[xX✓✔] ?\][ \t*]*{box}\b", block, re.MULTILINE))


def _verdict(heading: str | None, dream: str, block: str) -> Verdict:
    connection = re.sub(r"\\(.)", r"\1", heading or "").replace("&lt;", "<").strip()
    return Verdict(dream, is_ticked("KEEP", block), is_ticked("KNOWN", block), redact_note(connection).text)
