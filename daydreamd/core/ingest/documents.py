"""Documents, and what a source gives: those that are read, and those that are not."""

import mimetypes
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import digest
from daydreamd.core.ingest.words import length, without_markup, words

MIN_WORDS = 20
RUN_MARKER = ".daydreamd-run"
MORNING_MARKER = re.compile(r"^<!-- daydreamd run: (.+) -->", re.MULTILINE)
_ONLY_A_LINK = re.compile(r"^[ \t>*+\d.-]*+\[\[[^\[\]\n]*+\]\][ \t]*+$", re.MULTILINE)
_FEW_NAMES = 5


@dataclass
class Doc:
    id: str
    name: str
    text: str
    sha: str
    path: str | None = None  # below the source's root, with forward slashes
    group: str | None = None  # a hint at the subject, such as the top folder
    links: tuple[str, ...] = ()  # ids of the documents that this one refers to
    url: str | None = None  # where a morning links to
    title: str | None = None
    about: str | None = None  # a few lines from the frontmatter, such as a description
    file_sha: str | None = None  # of the file's whole text, where `text` is a section of it, tidied or redacted
    source: str | None = None  # in a night with several, the name of any but the first
    modified: float | None = field(default=None, compare=False)  # in seconds since 1970

    @property
    def heading(self) -> str:
        """What goes before the text. It is no part of the note's identity, so a new title brings no pair back."""
        is_stated = not self.title or words(self.title) == words(self.text.partition("\n")[0])
        lines = "\n".join(filter(None, [None if is_stated else f"# {self.title}", self.about]))
        return lines and f"{lines}\n\n"

    @property
    def shown(self) -> str:
        """What the ranking and the models read."""
        return self.heading + self.text

    @property
    def digests(self) -> list[str]:
        """What the ledger may know it by: its text, and its whole file's if that was once asked about."""
        return [digest(self.text), *filter(None, [self.file_sha])]


class Skipped(NamedTuple):
    name: str
    rule: str


class Corpus(list[Doc]):
    """Documents, and those left out. With `across_groups`, only documents of different groups are paired."""

    def __init__(self, docs: Iterable[Doc] = (), skipped: Iterable[Skipped] = (), across_groups: bool = False) -> None:
        super().__init__(docs)
        self.skipped = list(skipped)
        self.across_groups = across_groups
        self.cut: list[str] = []  # notes that are read only up to a comment that never closes
        self.unread: list[str] = []  # files of a kind that is not read
        self.by_name: list[str] = []  # those that a built-in name rule left out
        self.reminders: list[str] = []  # a sentence for each earlier night's exclusion that left one out
        self.unmatched: list[str] = []  # a sentence for each of the user's rules that matched nothing

    def admit(self, doc: Doc, rule: str | None = None) -> None:
        if not rule and own_length(doc.text) < MIN_WORDS:
            rule = f"has under {MIN_WORDS} words"
        if rule:
            self.skipped.append(Skipped(doc.name, rule))
        else:
            self.append(doc)

    def notices(self, every_name: bool = False) -> Iterator[str]:
        """What its owner may not expect. Pictures, sound and video are only counted."""
        if self.by_name:
            others_count = len(self.by_name[_FEW_NAMES:])
            few = ", ".join(self.by_name[:_FEW_NAMES]) + f" and {others_count} more" * bool(others_count)
            yield f"Left out by a built-in name rule, {len(self.by_name)}: {few}. To read one, give --include GLOB."
        yield from self.reminders
        if self.cut:
            yield f"Notes cut short at an unclosed comment such as %%, {len(self.cut)}: {', '.join(self.cut)}"
        if self.unread:
            names = [name for name in self.unread if not _is_media(name)]
            named = names if every_name else names[:_FEW_NAMES]
            others = Counter(
                Path(name).suffix.lower() or "without a suffix" for name in set(self.unread).difference(named)
            )
            counted = [f"{count} {suffix}" for suffix, count in sorted(others.items())]
            yield f"Files of a kind that is not read, {len(self.unread)}: {', '.join([*named, *counted])}"
        yield from self.unmatched

    def require_pairs(self, source: Path) -> None:
        if len(self) < 2:
            rules = Counter(skipped.rule for skipped in self.skipped)
            left_out = "".join(f" Left out, {count}: {rule}." for rule, count in rules.items())
            reminders = "".join(f"\n{each}" for each in self.reminders)
            raise DaydreamError(f"A pair needs two notes, and {source} has {len(self)}.{left_out}{reminders}")


def own_length(text: str) -> float:
    """In words, without markup and without the lines that only point at another note."""
    return length(without_markup(_ONLY_A_LINK.sub("", text)))


def _is_media(name: str) -> bool:
    return (mimetypes.guess_type(name)[0] or "").startswith(("image/", "audio/", "video/"))
