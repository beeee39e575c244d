import codecs
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from unidiff import patch as unidiff
from unidiff.errors import UnidiffParseError

REVIEW_NOTES = ".review-output.md"  # Daydream's patch can carry its own notes, which are no part of the fix


class Edit(NamedTuple):
    """Neighbouring lines that are removed, and those that take their place. Rows count from 0."""

    old: range
    new: range

    def shifted(self, old: int, new: int) -> "Edit":
        return Edit(range(self.old.start + old, self.old.stop + old), range(self.new.start + new, self.new.stop + new))


class Hunk(NamedTuple):
    """One hunk of a patch. Lines lose their trailing space."""

    path: str
    new_path: str
    start: int  # the row of the first line, before the change
    before: list[str]
    after: list[str]
    edits: list[Edit]  # as rows of `before` and `after`
    text: str
    shown: range  # its lines, numbered as in the file after the change
    deletes_file: bool = False

    @property
    def added(self) -> list[str]:
        return [self.after[row] for edit in self.edits for row in edit.new]


def parse_hunks(patch: str) -> list[Hunk]:
    """Raises `UnidiffParseError` on a patch that is cut short."""
    files = unidiff.PatchSet(patch)
    if not any(files) and "@@ -" in patch:
        raise UnidiffParseError("its hunks are not on lines of their own")
    hunks = (_hunk(file, hunk) for file in files for hunk in file)
    return [hunk for hunk in hunks if hunk.edits and hunk.path.rpartition("/")[2] != REVIEW_NOTES]


def _hunk(file: unidiff.PatchedFile, hunk: unidiff.Hunk) -> Hunk:
    lines = [(line.line_type, line.value.rstrip()) for line in hunk if line.line_type in (" ", "+", "-")]
    old, new = _path(file.source_file), _path(file.target_file)
    return Hunk(
        path=old or new,
        new_path=new or old,
        start=hunk.source_start - bool(hunk.source_length),  # with no lines, a header names the one above
        before=[text for kind, text in lines if kind != "+"],
        after=[text for kind, text in lines if kind != "-"],
        edits=list(_edits([kind for kind, _ in lines])),
        text=str(hunk),
        shown=range(hunk.target_start, hunk.target_start + hunk.target_length),
        deletes_file=not new,
    )


def _edits(kinds: list[str]) -> Iterator[Edit]:
    old = new = 0
    for is_context, group in groupby(kinds, " ".__eq__):
        run = list(group)
        old_end, new_end = old + len(run) - run.count("+"), new + len(run) - run.count("-")
        if not is_context:
            yield Edit(range(old, old_end), range(new, new_end))
        old, new = old_end, new_end


def _path(name: str) -> str:
    if name.startswith('"'):  # git quotes unusual names, with their bytes in octal
        name = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
    return "" if name == "/dev/null" else name[2:] if name[1:2] == "/" else name
