"""What an owner does to a morning's page."""

import re
from pathlib import Path

MORNING = Path("morning.md")


def mark(number, box, remark="", file=MORNING):
    """Ticks a box of the dream with this number, and types below its boxes."""
    before, heading, rest = re.split(rf"(?m)(^#+ {number}\. )", file.read_text())
    rest = rest.replace(f"[ ] {box}", f"[x] {box}", 1) if box else rest
    file.write_text(before + heading + rest.replace("not worth my time", f"not worth my time\n\n{remark}", 1))


def make_private(note: Path):
    note.write_text(f"{note.read_text()} #private")


def connection(row):
    return row["answer"]["connection"]


def tick(box, file=MORNING):
    file.write_text(file.read_text().replace(f"- [ ] {box}", f"- [X] {box}", 1))
