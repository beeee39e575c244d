"""A morning's ticks and remarks, at the terminal."""

from collections import Counter
from pathlib import Path

from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import say, show
from daydreamd.core.morning import ticks
from daydreamd.core.records import Marks
from daydreamd.core.state.marks import recorded_marks


def review(morning: Path) -> None:
    if not (found := ticks.review(morning)):
        raise DaydreamError(f"{morning} has no dreams to review.")
    ledger = recorded_marks()
    recorded = {dream: ledger.get(dream, Marks()).ticks for dream in found}
    if others := sum(recorded[dream] != marks.ticks for dream, marks in found.items()):
        say(f"The ticks of {others} of these dreams were changed in another copy of this morning, and stay so.")
    counts = Counter(box for ticked in recorded.values() for box in ticked)
    reviewed = sum(map(bool, recorded.values()))
    verdicts = f"{counts['KEEP']} kept, {counts['KNOWN']} known, {counts['NO']} rejected"
    show(f"{reviewed} reviewed: {verdicts}. {len(found) - reviewed} unreviewed.")
