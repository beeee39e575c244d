"""A dream that was ticked KEEP, as a note of its own. From then on the file is the owner's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.morning.markup import escaped, link
from daydreamd.core.morning.passages import argument, evidence, pair_title, sources
from daydreamd.core.state.dreams import RecordedDream
from daydreamd.core.state.history import standing
from daydreamd.core.state.kept import first_writing

# What some file system refuses, or what breaks a link in Obsidian.
_NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|#^\[\]%\x00-\x1f\x7f]')
_LONGEST_NAME = 120  # in bytes


def write_notes(dreams: Sequence[RecordedDream], corpus: Corpus, folder: Path) -> Iterator[Path]:
    """A dream is quoted only while its notes can be: one of them may have become private."""
    current = {dream.id: dream for dream in standing(dreams, corpus)}
    folder.mkdir(parents=True, exist_ok=True)
    for dream in (current.get(each.id, each) for each in dreams):
        text = "\n\n".join(_paragraphs(dream, folder.resolve(), quoted=dream.id in current)) + "\n"
        with first_writing(dream.id) as is_first:
            file = _create(folder, _name(dream), text) if is_first else None
        if file:
            yield file


def _paragraphs(dream: RecordedDream, folder: Path, quoted: bool) -> Iterator[str]:
    yield f"---\ndaydreamd: kept\ndate: {dream.date}\ndream: {dream.id}\n---"
    if finding := dream.finding:
        linked = partial(link, folder=folder)
        yield from argument(finding.answer)
        yield from evidence(finding, linked) if quoted else [sources(finding, linked)]
    else:
        yield f"**{escaped(dream.connection)}**"
    if dream.marks.remarks:
        yield from ("## Remarks", *dream.marks.remarks)


def _name(dream: RecordedDream) -> str:
    """The date in front also keeps it from being hidden, or a name that Windows reserves."""
    title = pair_title(dream.finding) if dream.finding else dream.connection
    words = " ".join(_NOT_IN_A_NAME.sub(" ", f"{dream.date} {title}").split())
    return words.encode(errors="ignore")[:_LONGEST_NAME].decode(errors="ignore").rstrip(" .+")


def _create(folder: Path, name: str, text: str) -> Path:
    for number in count(1):
        file = folder / (f"{name}.md" if number == 1 else f"{name} ({number}).md")
        with suppress(FileExistsError), file.open("xb") as new:
            new.write(text.encode(errors="replace"))
            break
    return file
