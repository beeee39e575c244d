"""Documents, and the reader of Markdown folders that several adapters share."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import NOT_UTF8, NotUtf8, digest, read_text
from daydreamd.core.ingest.exclusions import DEFAULT_EXCLUDES, Exclusions
from daydreamd.core.ingest.links import resolve_links
from daydreamd.core.ingest.markdown import Note, parse_note
from daydreamd.core.ingest.words import words

__all__ = ["DEFAULT_EXCLUDES", "Corpus", "Doc", "Skipped", "load_markdown_folder"]

MIN_WORDS = 20
MAX_BYTES = 5_000_000
MARKDOWN_SUFFIXES = (".md", ".markdown")
RUN_MARKER = ".daydreamd-run"
MORNING_MARKER = re.compile(r"^<!-- daydreamd run: (.+) -->", re.MULTILINE)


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
    file_sha: str | None = None  # of the whole file's text, where `text` is a section or a tidied form of it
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

    def admit(self, doc: Doc, rule: str | None = None) -> None:
        if not rule and len(words(doc.text)) < MIN_WORDS:
            rule = f"has under {MIN_WORDS} words"
        if rule:
            self.skipped.append(Skipped(doc.name, rule))
        else:
            self.append(doc)

    def require_pairs(self, source: Path) -> None:
        if len(self) < 2:
            rules = Counter(skipped.rule for skipped in self.skipped)
            left_out = "".join(f" Left out, {count}: {rule}." for rule, count in rules.items())
            raise DaydreamError(f"A pair needs two notes, and {source} has {len(self)}.{left_out}")


class Unusable(Exception):
    """One file is left out, for the reason given."""


def load_markdown_folder(path: Path, excludes: list[str] | None = None) -> Corpus:
    if not path.is_dir():
        raise DaydreamError(f"{path} is not a folder.")
    corpus, exclusions, notes = Corpus(), Exclusions(path, excludes), {}
    for name in sorted(_markdown_files(path, corpus.skipped)):
        try:
            notes[name] = read_note(path, name, exclusions)
        except Unusable as reason:
            corpus.skipped.append(Skipped(printable(name), str(reason)))
    for name, linked in resolve_links(notes).items():
        corpus.admit(file_doc(path, name, notes[name].text, linked))
    return corpus


def read_note(root: Path, name: str, exclusions: Exclusions) -> Note:
    note = parse_note(read_file(root, name, exclusions))
    if note.withheld:
        raise Unusable(note.withheld)
    return note


def read_file(root: Path, name: str, exclusions: Exclusions) -> str:
    file = root / name
    try:
        if rule := exclusions.rule(name) or _file_fault(file, root.resolve() / name):
            raise Unusable(rule)
        text = read_text(file)
    except OSError as error:
        raise Unusable(f"cannot be read: {error.strerror}") from error
    except NotUtf8 as error:
        raise Unusable(NOT_UTF8) from error
    if "\0" in text:
        raise Unusable("is not text")
    if MORNING_MARKER.search(text):
        raise Unusable("was written by daydreamd")
    return text


def file_doc(root: Path, name: str, text: str, linked: Iterable[str] = ()) -> Doc:
    """The id follows the path, so it survives edits, and identical notes keep ids of their own."""
    shown = printable(name)
    group = shown.partition("/")[0] if "/" in shown else None
    url = (root.resolve() / name).as_uri()
    links, modified = tuple(map(_id, linked)), (root / name).stat().st_mtime
    return Doc(_id(name), shown, text, digest(text), shown, group, links, url, modified=modified)


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _id(name: str) -> str:
    return f"doc-{digest(printable(name))[:12]}"


def _file_fault(file: Path, real: Path) -> str | None:
    if file.is_symlink() or os.path.realpath(file) != str(real):
        return "is a link"  # even one that stays inside could bring back an excluded note
    if not file.is_file():
        return "is not a file"
    return f"is over {MAX_BYTES // 10**6} MB" if file.stat().st_size > MAX_BYTES else None


def _markdown_files(root: Path, skipped: list[Skipped]) -> Iterator[str]:
    def skip(folder: Path, rule: str) -> None:
        skipped.append(Skipped(f"{printable(folder.relative_to(root).as_posix())}/", rule))

    for parent, folders, files in os.walk(root, onerror=lambda error: skip(Path(error.filename), "cannot be read")):
        here = Path(parent)
        folders[:] = [] if RUN_MARKER in files else sorted(name for name in folders if not name.startswith("."))
        for link in filter(Path.is_symlink, (here / name for name in folders)):
            skip(link, "is a link")
        for name in [] if RUN_MARKER in files else files:
            if name.lower().endswith(MARKDOWN_SUFFIXES) and not name.startswith("."):
                yield (here / name).relative_to(root).as_posix()
