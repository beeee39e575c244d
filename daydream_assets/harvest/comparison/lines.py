"""Whether the lines that a finding is on were edited afterwards."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from daydream_assets.harvest.comparison.alignment import aligned
from daydream_assets.harvest.comparison.source import Form, Source
from daydream_assets.harvest.evidence import LineEdit, ThreadFate

MOST_LINES = 40  # removed and added together; past that, the code was rewritten for reasons of its own
MOST_CHARACTERS = 4_000  # of each side that is kept
SHORTEST_TO_FOLLOW = 8  # characters; a lone bracket elsewhere in the file is not this one, moved


class BaseVersions(NamedTuple):
    """The file on the base branch when it was reviewed, and at the end."""

    earlier: Source
    later: Source


def fate_of_lines(rows: range, reviewed: Source, final: Source, base: BaseVersions | None = None) -> ThreadFate:
    """No edit if they only moved or were respaced, or the base branch changed them. Unclear after a large rewrite."""
    before, after = reviewed.substance, final.substance
    if rows.stop > len(reviewed.lines) or not (lines := before.positions(rows)):
        return ThreadFate(unclear=True)
    alignment = aligned(before, after)
    place = alignment.place(lines)
    if _in_place(before, lines, after, place.after) or _moved(before.joined(lines), before, after):
        return ThreadFate()
    kept = {alignment.kept[each] for each in place.before if each in alignment.kept}
    removed = [each for each in place.before if each not in alignment.kept]
    added = [each for each in place.after if each not in kept]
    commented = [before.lines[each] for each in removed if each in lines]
    if _from_base(commented, [after.lines[each] for each in added], base):
        return ThreadFate()
    if len(removed) + len(added) > MOST_LINES:
        return ThreadFate(unclear=True)
    edit = LineEdit(before.as_written(place.before)[:MOST_CHARACTERS], after.as_written(place.after)[:MOST_CHARACTERS])
    return ThreadFate(edit=edit)


def _in_place(before: Form, lines: range, after: Form, place: range) -> bool:
    """Whole, though perhaps wrapped together with their neighbours."""
    above, below = before.lines[lines.start - 1], before.lines[lines.stop]
    return any(
        (after.between_lines(found.start) or after.stream.endswith(above, 0, found.start))
        and (after.between_lines(found.stop) or after.stream.startswith(below, found.stop))
        for found in after.find(before.joined(lines), place)
    )


def _moved(text: str, before: Form, after: Form) -> bool:
    def copies(form: Form) -> int:
        found = form.find(text, range(len(form.lines)))
        return sum(form.between_lines(each.start) and form.between_lines(each.stop) for each in found)

    return len(text) >= SHORTEST_TO_FOLLOW and copies(after) >= copies(before)


def _from_base(removed: Sequence[str], added: Sequence[str], base: BaseVersions | None) -> bool:
    if base is None:
        return False
    earlier, later = Counter(base.earlier.substance.lines), Counter(base.later.substance.lines)
    if removed:
        return all(earlier[line] > later[line] for line in removed)
    return all(later[line] > earlier[line] for line in added)
