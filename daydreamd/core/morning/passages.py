"""The paragraphs that tell one dream, in a morning and in a kept note."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import PurePosixPath

from daydreamd.core.ingest.documents import Doc
from daydreamd.core.morning.markup import as_displayed, escaped, title_of
from daydreamd.core.records import BOXES, Answer, FrozenNote
from daydreamd.core.state.dreams import Finding
from daydreamd.core.state.snapshot import source_of

REDACTED = "(redacted)"
Linker = Callable[[FrozenNote], str]


def pair_title(finding: Finding) -> str:
    return " + ".join(map(title_of, finding.sources))


def argument(answer: Answer) -> Iterator[str]:
    yield f"**{escaped(answer.connection)}**"
    yield reasoning(answer)


def reasoning(answer: Answer, step: str = "Next step") -> str:
    return f"**Mechanism.** {escaped(answer.mechanism)}\n\n**{step}.** {escaped(answer.testable_implication)}"


def evidence(finding: Finding, link: Linker) -> Iterator[str]:
    """Each quote with a link to its note."""
    if finding.reason == "quote_not_found":
        yield sources(finding, link)
        return
    for quoted, note in zip((finding.answer.quote_a, finding.answer.quote_b), finding.sources, strict=True):
        yield f"> “{escaped(as_displayed(quoted))}” — {link(note)}"


def sources(finding: Finding, link: Linker) -> str:
    return f"Sources: {' and '.join(map(link, finding.sources))}"


def boxes(ticked: Collection[str] = (), offered: Iterable[str] = BOXES) -> str:
    return "\n".join(f"- [{' x'[box in ticked]}] {box}: {BOXES[box]}" for box in offered)


def without_titles(answer: Answer, notes: Iterable[Doc]) -> Answer:
    """The model is told to call each note by its title."""
    names = sorted({name for note in notes for name in _names(note) if name}, key=len, reverse=True)
    spellings = "|".join(r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", name))) for name in names)
    named = re.compile(rf"(?<![a-z0-9])(?:{spellings})(?![a-z0-9])", re.IGNORECASE)
    prose = answer.model_dump(exclude={"quote_a", "quote_b"})
    return Answer(**{field: named.sub(REDACTED, text) for field, text in prose.items()})


def _names(note: Doc) -> Iterator[str]:
    aliases = re.search(r"^Also called: (.+)", note.about or "", re.MULTILINE)
    heading = re.match(r"#+ +(.+)", note.text)
    names = [title_of(source_of(note)), note.title, note.name, note.name.partition("#")[2], heading and heading[1]]
    names += [PurePosixPath(note.path or note.name).stem, *(aliases[1].split(", ") if aliases else ())]
    return (name.strip(" _-") for name in names if name)
