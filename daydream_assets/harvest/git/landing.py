"""Whether one hunk of a fix is in a file."""

from collections import Counter
from collections.abc import Sequence

from daydream_assets.archive.patches import Hunk

Lines = Sequence[str]


def landed(hunk: Hunk, reviewed: Lines, final: Lines) -> bool:
    if hunk.added:
        if _in_order(hunk.added, reviewed):  # the same lines stand elsewhere, so only their context tells
            return _together(hunk.after, final) and not _together(hunk.after, reviewed)
        return _in_order(hunk.added, final)
    # Counted, since a deleted line may have twins elsewhere in the file. Lone brackets come and go for other reasons.
    removed = _tally([line for line in hunk.removed if any(map(str.isalnum, line))] or hunk.removed)
    return not removed - (_tally(reviewed) - _tally(final))


def landed_by_context(hunk: Hunk, final: Lines) -> bool | None:
    """With the reviewed commit gone, only the hunk's own context says what was there before."""
    has_before, has_after = _together(hunk.before, final), _together(hunk.after, final)
    if has_after and (not has_before or len(hunk.after) > len(hunk.before)):
        return True
    left_out = not _in_order(hunk.added, final) if hunk.added else has_before
    return False if left_out else None


def _tally(lines: Lines) -> Counter[str]:
    """A line that was only indented is still there."""
    return Counter(map(str.strip, lines))


def _in_order(wanted: Lines, lines: Lines) -> bool:
    remaining = iter(lines)
    return all(line in remaining for line in wanted)


def _together(wanted: Lines, lines: Lines) -> bool:
    return bool(wanted) and "\n".join(["", *wanted, ""]) in "\n".join(["", *lines, ""])
