"""A diff as prompts: its lines numbered, and split by file where it would not fit the budget."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from daydream_assets.archive.patches import Hunk
from daydream_assets.cache import short_hash
from daydream_assets.corpus.export.answers import FORM, NO_FINDINGS, write_answer
from daydream_assets.corpus.export.rendering.examples import Example
from daydream_assets.corpus.export.rendering.tokens import CountTokens

INSTRUCTION = f"Review this change. Lines are numbered as they are after it. {FORM}"


class Part(NamedTuple):
    """A prompt, and the examples that can be found from it."""

    id: str
    prompt: str
    examples: list[Example]


class TokenBudget(NamedTuple):
    tokens: int
    count: CountTokens


class _Line(NamedTuple):
    number: int | None
    text: str


class _Excerpt(NamedTuple):
    """A file's changes, or a stretch of them."""

    heading: str
    lines: list[_Line]
    examples: list[Example]

    def text(self) -> str:
        return "\n".join([self.heading, *(line.text for line in self.lines), ""])


def parts(title: str, hunks: Sequence[Hunk], examples: Sequence[Example], budget: TokenBudget) -> Iterator[Part]:
    """Each fits the budget with its answers. A line that alone is too long is in none, nor are its examples."""
    opening = f"{INSTRUCTION}\n" + (f"\nTitle: {title}\n" if title else "")
    room = budget._replace(tokens=budget.tokens - budget.count(opening + NO_FINDINGS))
    for excerpts in _packed((piece for file in _files(hunks, examples) for piece in _fitted(file, room)), room.tokens):
        prompt = "\n".join([opening, *(each.text() for each in excerpts)])
        yield Part(short_hash(prompt), prompt, [example for each in excerpts for example in each.examples])


def _files(hunks: Sequence[Hunk], examples: Sequence[Example]) -> Iterator[_Excerpt]:
    by_path, found_in = defaultdict[str, list[Hunk]](list), defaultdict[str | None, list[Example]](list)
    for hunk in hunks:
        by_path[hunk.new_path].append(hunk)
    for example in examples:
        found_in[example.remark.path].append(example)
    for path, its in by_path.items():
        placed = sorted((_as_shown(each, its) for each in found_in[path]), key=lambda each: each.remark.line or 0)
        yield _Excerpt(_heading(its[0]), [line for hunk in its for line in _numbered(hunk)], placed)


def _heading(hunk: Hunk) -> str:
    renamed = f" (renamed from {hunk.path})" if hunk.path != hunk.new_path else ""
    return f"File: {hunk.new_path}{' (deleted)' if hunk.deletes_file else renamed}"


def _numbered(hunk: Hunk) -> Iterator[_Line]:
    header, *lines = hunk.text.rstrip("\n").split("\n")
    numbers = iter(hunk.shown)
    yield _Line(None, header)
    for line in lines:
        number = None if line.startswith(("-", "\\")) else next(numbers, None)
        yield _Line(number, f"{number} {line}" if number else line)


def _as_shown(example: Example, hunks: Sequence[Hunk]) -> Example:
    """An answer names only a number that its prompt shows. A removed line goes by the one that took its place."""
    hunk, line = hunk_at(example, hunks), example.remark.line
    if hunk and hunk.shown and line and example.finding.on_removed_lines:
        line = hunk.shown[min(_row_after(hunk, line - 1 - hunk.start), len(hunk.shown) - 1)]
    return example._replace(remark=replace(example.remark, line=line if hunk and hunk.shown else None))


def _row_after(hunk: Hunk, row: int) -> int:
    moved = row + sum(len(edit.new) - len(edit.old) for edit in hunk.edits if edit.old.stop <= row)
    return next((edit.new.start for edit in hunk.edits if row in edit.old), moved)


def hunk_at(example: Example, hunks: Sequence[Hunk]) -> Hunk | None:
    def lines(hunk: Hunk) -> range:
        return range(hunk.start + 1, hunk.start + 1 + len(hunk.before)) if finding.on_removed_lines else hunk.shown

    finding, path = example.finding, example.remark.path
    return next((each for each in hunks if each.new_path == path and (finding.line or 0) in lines(each)), None)


def _fitted(file: _Excerpt, room: TokenBudget) -> Iterator[tuple[_Excerpt, int]]:
    """With their sizes. A file that is too large is cut between lines."""
    if (size := room.count(f"{file.text()}\n{_answer(file.examples)}")) <= room.tokens:
        yield file, size
        return
    heading, at_line = f"{file.heading} (in part)", defaultdict[int | None, list[Example]](list)
    for example in file.examples:
        at_line[example.remark.line].append(example)
    single = (_Excerpt(heading, [line], at_line.pop(line.number, [])) for line in file.lines)
    sized = ((each, room.count(f"{each.lines[0].text}\n{_answer(each.examples)}")) for each in single)
    for stretch in _packed(sized, room.tokens - room.count(f"\n{heading}\n")):
        lines, examples = [each.lines[0] for each in stretch], [one for each in stretch for one in each.examples]
        yield _Excerpt(heading, lines, examples), room.tokens


def _answer(examples: Sequence[Example]) -> str:
    return f"{write_answer([each.remark for each in examples])}\n\n" if examples else ""


def _packed(sized: Iterator[tuple[_Excerpt, int]], room: int) -> Iterator[list[_Excerpt]]:
    batch, used = list[_Excerpt](), 0
    for excerpt, size in (each for each in sized if each[1] <= room):
        if used + size > room:
            yield batch
            batch, used = [], 0
        batch.append(excerpt)
        used += size
    if batch:
        yield batch
