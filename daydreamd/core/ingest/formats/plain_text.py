"""A text file. Programs write these too, so one is a note only if it reads like prose."""

import re
from pathlib import PurePosixPath

from daydreamd.core.ingest.formats.markdown import Note, parse_note
from daydreamd.core.ingest.formats.org import parse_org
from daydreamd.core.ingest.words import without_markup

_PROJECT_FILE = re.compile(
    r"(?:(?:dev|test|docs?)[._-])?(?:requirements|constraints)(?:[._-]\w+)?|(?:\w+[._-])*(?:un)?licen[sc]es?(?:[._-].+)?"
    r"|copying.*|copyright|notices?|third.?party.?notices|authors|contributors|changelog|changes|ofl|eula"
    r"|cmakelists|cmakecache|robots|humans|llms(?:-full)?|cookies|.+\.log",
    re.IGNORECASE,
)
_LICENCE = re.compile(
    r"permission is hereby granted|redistribution and use in source|general public licen[sc]e\s+version"
    r"|apache license\s+version|spdx-license-identifier",
    re.IGNORECASE,
)
_LOG_LINE = re.compile(r".{0,40}\d\d:\d\d:\d\d|.{0,30}\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b")
_PLAIN_WORD = re.compile(r"\W*+[^\W\d_]{1,20}+(?:['\u2019-][^\W\d_]++)*+\W*+|.*[^\x00-\u052f\u2000-\u2bff].*")
_ORG = re.compile(
    r"\A.{0,20}-\*-.{0,20}\borg\b|^#\+(?:title|filetags):|^\*++ (?:(?-i:COMMENT)|.*\s:\S+:$)",
    re.IGNORECASE | re.MULTILINE,
)
_SHARE_OF_PLAIN_WORDS = 0.7


def parse_plain_text(name: str, source: str) -> Note:
    if _PROJECT_FILE.fullmatch(PurePosixPath(name).stem) or _LICENCE.search(source[:2000]):
        return Note("", withheld="is a licence or a program's file")
    if _is_log(source):
        return Note("", withheld="is a log")
    note = parse_org(source) if _ORG.search(source) else parse_note(source)
    return note if note.withheld or _is_prose(note.text) else Note("", withheld="is data, not prose")


def _is_log(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    return sum(bool(_LOG_LINE.match(line)) for line in lines) > len(lines) / 2


def _is_prose(text: str) -> bool:
    tokens = [token for token in without_markup(text).split() if token.strip("-*#>\u2022")]
    return sum(bool(_PLAIN_WORD.fullmatch(token)) for token in tokens) >= _SHARE_OF_PLAIN_WORDS * len(tokens)
