import re
from pathlib import Path

import pytest

from tests.dreams.test_nights import MORNING


def mark(number, box, remark="", file=MORNING):
    """Ticks a box of the dream with this number, and types below its boxes."""
    before, heading, rest = re.split(rf"(?m)(^#+ {number}\. )", file.read_text())
    rest = rest.replace(f"[ ] {box}", f"[x] {box}", 1) if box else rest
    file.write_text(before + heading + rest.replace("not worth my time", f"not worth my time\n\n{remark}", 1))


def make_private(note: Path):
    note.write_text(f"{note.read_text()} #private")


@pytest.fixture
def night(dream):
    """The three dreams of a night that has been had."""
    return dream("--json").rows


def connection(row):
    return row["answer"]["connection"]
