"""The hunks that a commit's reviewers saw, with nothing private left in them."""

from collections.abc import Iterable

from unidiff.errors import UnidiffParseError

from daydream_assets.archive.patches import Hunk, parse_hunks
from daydream_assets.corpus.export.rendering.examples import Session
from daydream_assets.privacy import Scrubber
from daydreamd.common.redaction import MARK, Text, secrets_in


def reviewed_hunks(sessions: Iterable[Session], scrubber: Scrubber) -> list[Hunk]:
    """Each file's come from the first diff that has it, since that of a very large change keeps only some files."""
    hunks: list[Hunk] = []
    for diff in dict.fromkeys(each.diff for each in sessions):
        known = {each.new_path for each in hunks}
        hunks += [each for each in _parsed(diff) if each.new_path not in known]
    texts = scrubber.json([[each.text, each.path, each.new_path] for each in hunks])
    return [
        hunk._replace(text=_line_for_line(hunk.text, text), path=path, new_path=new_path)
        for hunk, (text, path, new_path) in zip(hunks, texts, strict=True)
    ]


def _parsed(diff: str) -> list[Hunk]:
    try:
        return parse_hunks(diff)
    except (UnidiffParseError, UnicodeError):
        return []


def _line_for_line(original: str, clean: str) -> str:
    """A private key becomes one mark. It gets one for each of its lines, or the numbers after it would be wrong."""
    if clean.count("\n") == original.count("\n"):
        return clean
    lines, offset = clean.split("\n"), 0
    for start, end in sorted(secrets_in(Text.of(original))):
        lost = [f"{line[:1]}{MARK}" for line in original[max(start, offset) : end + 1].rstrip("\n").split("\n")[1:]]
        row, offset = original.count("\n", 0, max(start, offset)) + 1, max(offset, end)
        lines[row:row] = lost
    return "\n".join(lines)
