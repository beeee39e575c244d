import codecs
from typing import NamedTuple

from unidiff import patch as unidiff
from unidiff.errors import UnidiffParseError

REVIEW_NOTES = ".review-output.md"  # Daydream's patch can carry its own notes, which are no part of the fix


class Hunk(NamedTuple):
    """One change to one file. Lines lose their trailing space, and blank ones are left out."""

    path: str
    new_path: str
    changed: list[int]  # numbered as in the file before the change
    added: list[str]
    removed: list[str]
    before: list[str]
    after: list[str]
    text: str
    shown: range  # its lines, numbered as in the file after the change


def parse_hunks(patch: str) -> list[Hunk]:
    """Raises `UnidiffParseError` on a patch that is cut short."""
    files = unidiff.PatchSet(patch)
    if not any(files) and "@@ -" in patch:
        raise UnidiffParseError("its hunks are not on lines of their own")
    hunks = (_hunk(file, hunk) for file in files for hunk in file)
    return [hunk for hunk in hunks if (hunk.added or hunk.removed) and hunk.path.rpartition("/")[2] != REVIEW_NOTES]


def significant_lines(text: str) -> list[str]:
    return [kept for line in text.split("\n") if (kept := line.rstrip())]


def _hunk(file: unidiff.PatchedFile, hunk: unidiff.Hunk) -> Hunk:
    def lines(*kinds: str) -> list[str]:
        return [kept for line in hunk if line.line_type in kinds and (kept := line.value.rstrip())]

    old, new = _path(file.source_file), _path(file.target_file)
    shown = range(hunk.target_start, hunk.target_start + hunk.target_length)
    sides = lines("+"), lines("-"), lines(" ", "-"), lines(" ", "+")
    return Hunk(old or new, new or old, _changed_lines(hunk), *sides, str(hunk), shown)


def _changed_lines(hunk: unidiff.Hunk) -> list[int]:
    changed, position = [], hunk.source_start
    for line in hunk:
        position = line.source_line_no or position
        if line.is_added or line.is_removed:
            changed.append(position)
    return sorted(set(changed))


def _path(name: str) -> str:
    if name.startswith('"'):  # git quotes unusual names, with their bytes in octal
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1").decode(errors="replace")
    return "" if name == "/dev/null" else name[2:] if name[1:2] == "/" else name
