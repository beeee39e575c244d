"""Whether a fix landed: its place now reads as the fix does, and what it removed is gone from there."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daydream_assets.archive.patches import Edit, Hunk
from daydream_assets.harvest.comparison.alignment import aligned
from daydream_assets.harvest.comparison.source import Form, Source

CODE_FORMS = ("code", "blocks")
FORMS = (*CODE_FORMS, "text", "exact")  # an edit is looked for in the first of these that shows it
NEARBY = 10  # lines; a line that moved no further than this was not deleted
MOST_OTHER_LINES = 4  # beside a fix whose neighbouring lines both changed
FEWEST_LETTERS = 8  # that make a line recognisable alone
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Landing(NamedTuple):
    landed: bool | None  # None when it cannot be told
    incidental: bool  # the edit changes only comments, docstrings, imports or spacing


class _Change(NamedTuple):
    """An edit in one form, less the lines that it leaves as they were."""

    reviewed: Form
    fixed: Form
    old: range
    new: range
    form: str
    whole: tuple[Source, Source, Edit]


def hunks_landed(hunks: Sequence[Hunk], reviewed: Source | None, final: Source | None) -> Iterator[list[Landing]]:
    """For each edit of one file's hunks. `final` is None when the file is known to lack them."""
    applied = _applied(hunks, reviewed) if reviewed and final else None
    if not (reviewed and final and applied):
        yield from (_landed_by_context(hunk, final) for hunk in hunks)
        return
    fixed, edits = applied
    for group in edits:
        each = [_landing(_change(reviewed, fixed, edit), final) for edit in group]
        # Where a hunk moves lines about, its edits make sense only together.
        if len(group) > 1 and _landing(_change(reviewed, fixed, _spanning(group)), final) == (True, False):
            each = [Landing(landed or not incidental, incidental) for landed, incidental in each]
        yield each


def suggestion_landed(suggestion: str, rows: range, reviewed: Source, final: Source) -> bool:
    lines = suggestion.splitlines()
    fixed = Source(reviewed.path, [*reviewed.lines[: rows.start], *lines, *reviewed.lines[rows.stop :]])
    edit = Edit(rows, range(rows.start, rows.start + len(lines)))
    return bool(_landing(_change(reviewed, fixed, edit), final).landed)


def _spanning(edits: Sequence[Edit]) -> Edit:
    return Edit(range(edits[0].old.start, edits[-1].old.stop), range(edits[0].new.start, edits[-1].new.stop))


def _applied(hunks: Sequence[Hunk], reviewed: Source) -> tuple[Source, list[list[Edit]]] | None:
    """The fixed file, with each edit's rows in both. None if the patch was made against other text."""
    lines, edits, done = list[str](), [], 0
    for hunk in hunks:
        if (start := _locate(hunk, reviewed.lines, done)) is None:
            return None
        lines += reviewed.lines[done:start]
        edits.append([edit.shifted(start, len(lines)) for edit in hunk.edits])
        lines += hunk.after
        done = start + len(hunk.before)
    return Source(reviewed.path, [*lines, *reviewed.lines[done:]]), edits


def _locate(hunk: Hunk, lines: Sequence[str], earliest: int) -> int | None:
    def fits(row: int) -> bool:
        return row >= earliest and list(lines[row : row + len(hunk.before)]) == hunk.before

    if fits(hunk.start):
        return hunk.start
    rows = (row for row, line in enumerate(lines) if hunk.before and line == hunk.before[0] and fits(row))
    return min(rows, key=lambda row: abs(row - hunk.start), default=None)


def _change(reviewed: Source, fixed: Source, edit: Edit, forms: Sequence[str] = FORMS) -> _Change | None:
    for name in forms:
        before, after = getattr(reviewed, name), getattr(fixed, name)
        old, new = before.positions(edit.old), after.positions(edit.new)
        if before.joined(old) != after.joined(new):
            while old and new and before.lines[old[0]] == after.lines[new[0]]:
                old, new = old[1:], new[1:]
            while old and new and before.lines[old[-1]] == after.lines[new[-1]]:
                old, new = old[:-1], new[:-1]
            return _Change(before, after, old, new, name, (reviewed, fixed, edit))
    return None


def _landing(change: _Change | None, final: Source) -> Landing:
    if change is None:
        return Landing(False, incidental=True)
    form = getattr(final, change.form)
    landed = not _still_as_reviewed(change, form) and _reads_as_fixed(change, form)
    if landed and change.form == "code":  # a stray quote can make code look like a comment or a string
        as_text = _change(*change.whole, forms=("text",))
        landed = not (as_text and _still_as_reviewed(as_text, final.text)) and not _indented_as_reviewed(change, final)
    return Landing(landed, change.form not in CODE_FORMS)


def _indented_as_reviewed(change: _Change, final: Source) -> bool:
    """A line that the fix moves into or out of a block is still where it was."""
    reviewed, fixed, edit = change.whole
    kept = {fixed.code.lines[each] for each in fixed.code.positions(edit.new)}
    marked = {fixed.blocks.lines[each] for each in fixed.blocks.positions(edit.new)}
    old = reviewed.blocks.positions(edit.old)
    moved = {reviewed.blocks.lines[each] for each in old if reviewed.code.lines[each] in kept} - marked
    if not moved:
        return False
    return any(final.blocks.lines[each] in moved for each in aligned(reviewed.code, final.code).place(old).after)


def _still_as_reviewed(change: _Change, final: Form) -> bool:
    """The old lines are there, amid enough of their neighbours to tell them from any others."""
    for margin in (1, 2, 4, 8, 16):
        old = change.reviewed.joined(change.old, margin)
        if change.reviewed.stream.count(old) == 1 and old not in change.fixed.stream:
            return old in final.stream
    return False


def _reads_as_fixed(change: _Change, final: Form) -> bool:
    was, place = aligned(change.reviewed, final).place(change.old)
    if not change.new and _moved_nearby(change, final, place):
        return False
    if not change.new and not place and was == change.old:
        return True
    found = [*_amid_its_neighbours(change, final, place), *_beside_other_changes(change, final, place)]
    return any(_in_its_own_block(change, final, offset) for offset in found)


def _neighbours(change: _Change) -> tuple[set[str], set[str]]:
    """Above and below, with and without the fix's other edits."""
    sides = ((change.reviewed, change.old), (change.fixed, change.new))
    return {form.lines[at.start - 1] for form, at in sides}, {form.lines[at.stop] for form, at in sides}


def _amid_its_neighbours(change: _Change, final: Form, place: range) -> Iterator[int]:
    new, (above, below) = change.fixed.joined(change.new), _neighbours(change)
    margin = len(change.new) + len(change.old) + 2  # a diff may slide an edit along lines that repeat
    for first, last in ((first, last) for first in above for last in below):
        whole = first + new + last
        found = list(final.find(whole, place, margin))
        if len(found) > len(list(change.reviewed.find(whole, change.old, margin))):
            yield from (each.start + len(first) for each in found if _whole_lines(final, each))


def _beside_other_changes(change: _Change, final: Form, place: range) -> Iterator[int]:
    """The new lines are whole and in the old ones' place, but a neighbouring line changed too."""
    new, (above, below) = change.fixed.joined(change.new), _neighbours(change)
    if len(_letters(new)) < FEWEST_LETTERS or new in change.reviewed.joined(change.old):
        return
    for found in final.find(new, place):
        first, last = final.position_at(found.start), final.position_at(found.stop)
        earlier, later = final.joined(range(place.start, first)), final.joined(range(last, place.stop))
        anchored = any(_letters(line) for line in {final.lines[first - 1]} & above | {final.lines[last]} & below)
        close = anchored or len(place) - (last - first) <= MOST_OTHER_LINES
        displaced = any(_has(earlier, line) for line in below) or any(_has(later, line) for line in above)
        if _whole_lines(final, found) and close and not displaced and not _kept(change, earlier + later):
            yield found.start


def _kept(change: _Change, text: str) -> bool:
    """Whether a line that the fix removes is in the text."""
    return any(_has(text, change.reviewed.lines[position]) for position in change.old)


def _moved_nearby(change: _Change, final: Form, place: range) -> bool:
    old = _letters(change.reviewed.joined(change.old))
    expected = _letters(change.fixed.joined(change.new, NEARBY + 2)).count(old)
    return bool(old) and _letters(final.joined(place, NEARBY)).count(old) > expected


def _in_its_own_block(change: _Change, final: Form, offset: int) -> bool:
    """Not in a function that only looks like the one that was to be fixed."""
    openers = change.fixed.enclosing(change.new.start)
    unmistakable = [line for line in openers if change.fixed.lines.count(line) == 1 and line in final.lines]
    position = final.position_at(offset)
    return not unmistakable or {*final.enclosing(position), final.lines[position]}.issuperset(unmistakable)


def _landed_by_context(hunk: Hunk, final: Source | None) -> list[Landing]:
    """With no reviewed file to go by, only the hunk's own context says where it belongs."""
    before, after = Source(hunk.path, hunk.before), Source(hunk.path, hunk.after)
    changes = [_change(before, after, edit) for edit in hunk.edits]
    return [
        Landing(_context_found(each, getattr(final, each.form)) if final else False, each.form not in CODE_FORMS)
        if each
        else Landing(False, incidental=True)
        for each in changes
    ]


def _context_found(change: _Change, final: Form) -> bool | None:
    def found(text: str) -> bool:
        return bool(text) and any(_whole_lines(final, each) for each in final.find(text, range(len(final.lines))))

    before, after = change.reviewed.stream[1:-1], change.fixed.stream[1:-1]
    # A deletion with nothing on one side is at that end of the file, and shows only there.
    start = change.fixed.lines[0] if not change.new and change.new.start == 1 else ""
    end = change.fixed.lines[-1] if not change.new and change.new.stop == len(change.fixed.lines) - 1 else ""
    has_before, has_after = found(before), bool(after) and found(start + after + end)
    if has_after and (not has_before or (change.new and before in after)):
        return True
    return False if has_before or change.fixed.joined(change.new) not in final.stream else None


def _whole_lines(form: Form, offsets: range) -> bool:
    return form.between_lines(offsets.start) and form.between_lines(offsets.stop)


def _has(text: str, line: str) -> bool:
    return bool(letters := _letters(line)) and letters in _letters(text)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)
