"""One Markdown note: its text, what its frontmatter says of it, and whether it asks to be left alone."""

import re
from dataclasses import dataclass

from daydreamd.core.ingest.comments import comments, without_code, without_comments
from daydreamd.core.ingest.marks import private_mark
from daydreamd.core.ingest.words import length

_FRONTMATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PROPERTIES = re.compile(r"""(?:\s*+#[^\n]*+)*+\s*+(?:\Z|\{|<%|["']?[\w-][\w .-]{0,40}["']?[ \t]*(?::|=))""")
_INLINE_FILE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]++")
_PLUGIN = re.compile(r"^(excalidraw|kanban|database)-plugin:", re.MULTILINE)
_PLUGIN_FILES = {"excalidraw": "is a drawing", "kanban": "is a Kanban board", "database": "is a database view"}
_PLACEHOLDER = re.compile(r"<%[*_-]?\s*+tp\.|\{\{(?:title|date|time)(?::[^{}\n]*+)?\}\}")
_WORDS_A_PLACEHOLDER = 60  # a note with more was written in, though a placeholder was left unfilled


@dataclass(frozen=True)
class Note:
    text: str
    withheld: str | None = None
    is_cut: bool = False  # by a comment that never closes
    title: str | None = None
    description: str | None = None
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()  # other names that a link may use, which mean nothing to a reader
    unseen: str = ""  # text that is not sent, and whose links count
    group: str | None = None  # where the top folder says nothing of the subject
    untidied: str | None = None  # the text as the plain Markdown reader gives it

    @property
    def about(self) -> str | None:
        aliases = [alias for alias in self.aliases if alias.casefold() != (self.title or "").casefold()]
        facts = {"Also called": ", ".join(aliases), "Tags": ", ".join(self.tags), "Summary": self.description}
        return "\n".join(f"{label}: {value[:400]}" for label, value in facts.items() if value) or None


def parse_note(source: str) -> Note:
    properties, body = _split_frontmatter(source.lstrip())
    text, stated = _INLINE_FILE.sub("", without_comments(body)).strip(), without_comments(properties)
    return Note(
        text,
        withheld=private_mark(properties, body) or _not_a_note(properties, text),
        is_cut=any(not comment.is_closed for comment in comments(body)),
        title=_line(stated, "title"),
        description=_line(stated, "description") or _line(stated, "summary"),
        aliases=_list(stated, "alias(?:es)?"),
        tags=_list(stated, "tags?"),
        unseen=properties,
    )


def _split_frontmatter(source: str) -> tuple[str, str]:
    """A note may also open with a horizontal rule, and then nothing is dropped."""
    match = _FRONTMATTER.match(source)
    if match and _PROPERTIES.match(match[2]):
        return match[2], source[match.end() :]
    return "", source


def _not_a_note(properties: str, text: str) -> str | None:
    if plugin := _PLUGIN.search(properties):
        return _PLUGIN_FILES[plugin[1]]
    blanks = len(_PLACEHOLDER.findall(without_code(text))) if _PLACEHOLDER.search(text) else 0
    return "is a template" if blanks and length(text) < blanks * _WORDS_A_PLACEHOLDER else None


def _value(properties: str, key: str) -> str:
    """As written, less its comments, since the YAML may be invalid. A placeholder or a mapping is no value."""
    found = re.search(rf"^{key}[ \t]*[:=](.*+(?:\n++[ \t-].*+)*+)", properties, re.IGNORECASE | re.MULTILINE)
    value = re.sub(r"""("[^"\n]*+")|\s#.*""", r"\1", found[1]) if found else ""
    return "" if re.search(r"\{\{|<%|\A\s*\n[ -]+\w+:\s|\A\s*(?:null|~)\s*\Z", value) else value


def _line(properties: str, key: str) -> str | None:
    return " ".join(re.sub(r"\A\s*[>|][+-]?\s", "", _value(properties, key)).split()).strip("\"'") or None


def _list(properties: str, key: str) -> tuple[str, ...]:
    items = (item.strip(" \t\"'-#") for item in re.split(r"[,;\n\[\]]", _value(properties, key)))
    return tuple(filter(None, items))
