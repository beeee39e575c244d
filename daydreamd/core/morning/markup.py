"""Text and links that read well both rendered and as they are typed."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from daydreamd.common.redaction import redact_code
from daydreamd.core.ingest.formats import NOTE_SUFFIXES
from daydreamd.core.records import FrozenNote

# Code stays code if it would do no harm as text either. Obsidian's Dataview runs code that has `=` in front.
_HARMLESS_CODE = r"(?<![^\s(])`(?! )[^`<\[\\%=$]+`"
_MARKUP = re.compile(rf"({_HARMLESS_CODE})|[`*\[\]<]|\\(?![a-zA-Z])|(?<=%)%|(?<!\w)[#_]")
_WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|]*\||[^\[\]|#]*/)?([^\[\]]*)\]\]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,2}|_)(?=\w)(.+?)(?<=\S)\1(?![\w*])")
_UNSAFE_IN_LINK = re.compile(r"[^\w/.,&;@=+!'~-]")  # Obsidian would not decode , & ; @ = or +
_NO_TITLE = ("index", "_index", "readme")


def escaped(text: str) -> str:
    """One line that cannot load an image, open a comment or tick a box."""
    line = " ".join(redact_code(text).text.split())
    return _MARKUP.sub(lambda found: found[1] or ("&lt;" if found[0] == "<" else f"\\{found[0]}"), line)


def as_displayed(markdown: str) -> str:
    """Without the targets of its links, its emphasis, or the bullet that it starts with."""
    text = _LINK.sub(r"\1", _WIKILINK.sub(r"\1", markdown))
    return _EMPHASIS.sub(r"\2", re.sub(r"\A\s*[-*>]\s+", "", text))


def title_of(note: FrozenNote) -> str:
    file, section = _file_and_section(note)
    path = PurePosixPath(file)
    is_titled = path.suffix.lower() in NOTE_SUFFIXES and path.stem.lower() not in _NO_TITLE
    title = note.title or (path.stem if is_titled else file)
    return as_displayed(f"{title}: {section}" if section and section != title else title)


def link(note: FrozenNote, folder: Path) -> str:
    """A relative Markdown link from a file in this folder, which Obsidian follows as other editors do."""
    if not note.url:
        return escaped(title_of(note))
    target = quote(note.url, safe="/:%?=&#")
    if note.url.startswith("file:"):
        relative = os.path.relpath(url2pathname(urlsplit(note.url).path), folder).replace(os.sep, "/")
        target = _UNSAFE_IN_LINK.sub(lambda found: quote(os.fsencode(found[0])), relative)
    return f"[{escaped(title_of(note))}]({target})"


def wikilink(note: FrozenNote) -> str | None:
    """None for a note of another source, or one whose name a wikilink cannot hold."""
    file, section = _file_and_section(note)
    if note.source or re.search(r"[\[\]|#^<\n]|%%", file + section + title_of(note)):
        return None
    target = "#".join(filter(None, [file.removesuffix(".md"), section]))
    return f"[[{target}]]" if target == title_of(note) else f"[[{target}|{title_of(note)}]]"


def _file_and_section(note: FrozenNote) -> tuple[str, str]:
    if note.path and note.name.startswith(f"{note.path}#"):
        return note.path, note.name.removeprefix(f"{note.path}#")
    return note.name, ""
