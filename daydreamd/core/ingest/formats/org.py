"""An Org file, as the Markdown that says the same, less what Org itself would not export."""

import re
from collections.abc import Iterator
from dataclasses import replace

from daydreamd.core.ingest.formats.markdown import Note, parse_note
from daydreamd.core.ingest.marks import TAGGED, is_private, private_mark

_FLAGS = re.IGNORECASE | re.MULTILINE
_UNEXPORTED_TAGS = ("noexport", "crypt")
_HEADING = re.compile(r"^(\*+)[ \t]+(.*)", re.MULTILINE)
_TAGS = re.compile(r"(?<!\S):((?:[^\s:]++:)++)\s*+$")
_COMMENTED = re.compile(r"(?:[A-Z-]+ +)?(?:\[#\w+\] +)?COMMENT\b")
_DRAWER = re.compile(r"^[ \t]*:\w++:[ \t]*\n(?:(?![ \t]*:\w++:[ \t]*$|\*+ ).*\n)*+[ \t]*:END:.*\n?", _FLAGS)
_UNEXPORTED_LINE = re.compile(
    r"^[ \t]*(?:#(?:\s.*)?$|#\+(?!\w+_comment).*|:\w+:.*|%%\(.*|(?:SCHEDULED|DEADLINE|CLOSED|CLOCK):.*)\n?", _FLAGS
)
_HIDDEN = re.compile(r"@@comment:.*?(?:@@|\Z)|-----BEGIN PGP MESSAGE.*?(?:END PGP MESSAGE-----|\Z)", re.DOTALL)
_QUERY = re.compile(r"#\+begin_query.*?(?:#\+end_query|\Z)", re.IGNORECASE | re.DOTALL)
_LINK = re.compile(r"\[\[(?:file:|id:)?([^\[\]\n]++)\]\[([^\[\]]++)\]\]")


def parse_org(source: str) -> Note:
    file_tags = _words(source, "filetags|roam_tags")
    unexported = {tag.lower() for tag in [*_UNEXPORTED_TAGS, *_words(source, "exclude_tags")]}
    note = parse_note(_as_markdown("".join(_exported(source, unexported))))
    return replace(
        note,
        withheld=_withheld(source, file_tags, unexported) or note.withheld,
        title=next(iter(_settings(source, "title")), None),
        aliases=tuple(alias.strip() for line in _settings(source, "alias") for alias in line.split(",")),
        tags=tuple(file_tags),
        ids=tuple(re.findall(r"^[ \t]*:ID:[ \t]+(\S+)", source, _FLAGS)),
    )


def _withheld(source: str, file_tags: list[str], unexported: set[str]) -> str | None:
    """`private` on any heading withholds the file, as it does in Markdown. The other tags hide their subtree."""
    heading_tags = [tag for _, heading in _HEADING.findall(source) for tag in _tags(heading)]
    if any(map(is_private, [*file_tags, *heading_tags])):
        return TAGGED
    if hidden_by := unexported.intersection(map(str.lower, file_tags)):
        return f"is tagged :{min(hidden_by)}:"
    return private_mark("", source.replace("`", "'"))


def _exported(source: str, unexported: set[str]) -> Iterator[str]:
    hidden_level = None
    for line in source.split("\n"):
        if (heading := _HEADING.match(line)) and (hidden_level is None or len(heading[1]) <= hidden_level):
            is_hidden = _COMMENTED.match(heading[2]) or unexported.intersection(_tags(heading[2]))
            hidden_level = len(heading[1]) if is_hidden else None
        if hidden_level is None:
            yield f"{line}\n"


def _as_markdown(org: str) -> str:
    for unexported in (_HIDDEN, _QUERY, _DRAWER, _UNEXPORTED_LINE):
        org = unexported.sub("", org)
    org = _LINK.sub(lambda link: f"[{link[2]}]({link[1].replace(' ', '%20')})", org)
    return _HEADING.sub(lambda heading: f"{'#' * min(len(heading[1]), 6)} {heading[2]}", org)


def _tags(heading: str) -> list[str]:
    return found[1].lower().split(":") if (found := _TAGS.search(heading)) else []


def _settings(source: str, key: str) -> list[str]:
    return [value.strip() for value in re.findall(rf"^[ \t]*#\+(?:{key}):(.+)", source, _FLAGS)]


def _words(source: str, key: str) -> list[str]:
    return re.findall(r"[^\s:,]+", " ".join(_settings(source, key)))
