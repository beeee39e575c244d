"""The reader of a folder of notes, which several adapters share."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc, Skipped
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.files import Unusable, file_doc, file_id, files_below, printable, read_note
from daydreamd.core.ingest.formats import NOTE_SUFFIXES
from daydreamd.core.ingest.formats.markdown import Note
from daydreamd.core.ingest.links import Links
from daydreamd.core.ingest.sections import Section, journal_entries, sections

Reader = Callable[[Path, str, Exclusions], Note]

# Services hand out their codes as text files, which a folder of notes may have picked up.
_KEY_FILES = [
    "recovery",
    "backup*code",
    "token",
    "api?key",
    "keys",
    "login",
    "wallet",
    "seed?phrase",
    "mnemonic",
    "2fa",
]
NAME_RULES = ["private/*", "_private/*", "templates/*", "_templates/*", *(f"*{word}*.txt" for word in _KEY_FILES)]
_NEARBY = 40  # sections further apart than this, as in a whole book, count as unrelated notes
_NO_TITLE = re.compile(r"_?index|readme|(?:untitled|未命名)[ \d]*", re.IGNORECASE)


def load_markdown_folder(path: Path, excludes: list[str] | None = None) -> Corpus:
    return load_folder(path, excludes, read_titled_note if (path / ".obsidian").is_dir() else read_note)


def load_folder(
    root: Path, excludes: list[str] | None, read: Reader, suffixes: tuple[str, ...] = NOTE_SUFFIXES
) -> Corpus:
    if not root.is_dir():
        raise DaydreamError(f"{root} is not a folder.")
    corpus, exclusions, notes = Corpus(), Exclusions.of(root, excludes, NAME_RULES), {}
    for name in sorted(files_below(root, corpus.skipped)):
        try:
            if name.lower().endswith(suffixes):
                notes[name] = read(root, name, exclusions)
            elif not exclusions.rule(name):
                corpus.unread.append(printable(name))
        except Unusable as reason:
            corpus.skipped.append(Skipped(printable(name), str(reason)))
    corpus.cut = [printable(name) for name, note in notes.items() if note.is_cut]
    for doc in _linked_docs(root, notes):
        corpus.admit(doc)
    return corpus


def read_titled_note(root: Path, name: str, exclusions: Exclusions) -> Note:
    """For editors in which the file's name is the note's title."""
    note, stem = read_note(root, name, exclusions), printable(PurePosixPath(name).stem)
    if _NO_TITLE.fullmatch(stem):
        return note
    return replace(note, title=note.title or stem, aliases=tuple(dict.fromkeys([stem, *note.aliases])))


def _linked_docs(root: Path, notes: Mapping[str, Note]) -> Iterator[Doc]:
    """A link to a long note is one to its sections."""
    links, docs = Links(notes), {name: _docs(root, name, note) for name, note in notes.items()}
    for name, note in notes.items():
        for doc in docs[name]:
            linked = links.paths_in(f"{note.unseen}\n{doc.text}", name)
            yield replace(doc, links=(*doc.links, *(other.id for path in linked for other in docs[path][:_NEARBY])))


def _docs(root: Path, name: str, note: Note) -> list[Doc]:
    """A journal's entries may be paired with each other. The sections of one long note may not."""
    whole = replace(file_doc(root, name, note.text), title=note.title, about=note.about)
    whole.group = whole.group if note.group is None else note.group or None
    entries = journal_entries(note.text)
    parts = entries or sections(note.text)
    if len(parts) > 1 or note.untidied:
        whole.file_sha = digest(note.untidied or note.text)
    if len(parts) == 1:
        return [whole]
    docs = list(_section_docs(whole, parts))
    ids = [] if entries else [doc.id for doc in docs]
    return [replace(doc, links=tuple(ids[at + 1 : at + _NEARBY])) for at, doc in enumerate(docs)]


def _section_docs(whole: Doc, parts: list[Section]) -> Iterator[Doc]:
    """The first keeps the file's id, and all keep the title that the file opens with."""
    seen, opening = Counter[str](), re.match(r"# (.+)", whole.text)
    for number, (heading, text) in enumerate(parts):
        seen[name := f"{whole.name}#{heading}" if heading else whole.name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        title = whole.title or (opening[1] if opening and opening[1] != parts[0].heading else None)
        yield replace(
            whole, id=file_id(name) if number else whole.id, name=name, text=text, sha=digest(text), title=title
        )
