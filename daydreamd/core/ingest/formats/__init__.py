"""The kinds of file that hold a note."""

from pathlib import PurePosixPath

from daydreamd.core.ingest.formats.markdown import Note, parse_note
from daydreamd.core.ingest.formats.org import parse_org
from daydreamd.core.ingest.formats.plain_text import parse_plain_text

MARKDOWN_SUFFIXES = (".md", ".markdown")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".org", ".txt")


def parse_file(name: str, source: str) -> Note:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".org":
        return parse_org(source)
    return parse_plain_text(name, source) if suffix == ".txt" else parse_note(source)
