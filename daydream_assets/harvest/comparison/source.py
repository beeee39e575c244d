"""One version of a file, in forms that leave out what makes no difference to a comparison."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from daydream_assets.harvest.comparison.syntax import code_of, indentation_is_code

START, END = "\x02", "\x03"
_SPACE, _SEPARATORS = b" \t\r\f\v", b",;"
_ONE_KIND_OF_QUOTE = bytes.maketrans(b"'`", b'""')


class Source:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self.path, self.lines = path, lines

    @cached_property
    def code(self) -> "Form":
        """Without comments, docstrings, imports, spacing, separators or quote style."""
        return Form(self, self._code_lines)

    @cached_property
    def blocks(self) -> "Form":
        """The code, with a mark on each line for every block that it opens or closes, where indentation makes them."""
        if not indentation_is_code(self.path):
            return self.code
        marked, depths = [], [0]
        for raw, code in zip(self.lines, self._code_lines, strict=True):
            indent, before = _indent(raw), len(depths)
            if code:
                depths = [*(each for each in depths if each < indent), indent]
            marked.append(code and "\x0e" * (len(depths) - before) + "\x0f" * (before - len(depths)) + code)
        return Form(self, marked)

    @cached_property
    def text(self) -> "Form":
        """Without spacing."""
        return Form(self, self._text_lines)

    @cached_property
    def exact(self) -> "Form":
        return Form(self, [f"{line.rstrip()}\n" for line in self.lines])

    @cached_property
    def substance(self) -> "Form":
        """Each line's code or, where it has none, its text. A comment after code is left out, and one alone is not."""
        return Form(self, [code or text for code, text in zip(self._code_lines, self._text_lines, strict=True)])

    @cached_property
    def _code_lines(self) -> list[str]:
        code = code_of(self.path, "\n".join(self.lines)).replace("\\\n", "\n").encode()
        plain = code.translate(_ONE_KIND_OF_QUOTE, _SPACE + _SEPARATORS).replace(b'\\"', b'"')
        return plain.decode().split("\n")[: len(self.lines)]

    @cached_property
    def _text_lines(self) -> list[str]:
        """In bytes, since `str.translate` is slow on anything but ASCII."""
        return "\n".join(self.lines).encode().translate(None, _SPACE).decode().split("\n")[: len(self.lines)]


class Form:
    """The lines that are left, between START and END. They also run together in `stream`, where wrapping is lost.

    A row counts the file's lines from 0, a position counts those that are left, and an offset counts characters.
    """

    def __init__(self, source: Source, lines: Sequence[str]) -> None:
        self._raw = source.lines
        self._rows = [-1, *(row for row, line in enumerate(lines) if line), len(lines)]
        self.lines = [START, *filter(None, lines), END]
        self.stream = "".join(self.lines)
        self._offsets = [0, *accumulate(map(len, self.lines))]

    def positions(self, rows: range) -> range:
        return range(bisect_left(self._rows, rows.start), bisect_left(self._rows, rows.stop))

    def joined(self, positions: range, margin: int = 0) -> str:
        return "".join(self.lines[max(0, positions.start - margin) : positions.stop + margin])

    def as_written(self, positions: range) -> str:
        return "\n".join(self._raw[self._rows[each]] for each in positions)

    def find(self, text: str, near: range, margin: int = 0) -> Iterator[range]:
        """The offsets of each occurrence within `margin` lines of those positions."""
        start = self._offsets[max(0, near.start - margin)]
        stop = self._offsets[min(len(self.lines), near.stop + margin)]
        while (start := self.stream.find(text, start, stop)) >= 0:
            yield range(start, start + len(text))
            start += 1

    def between_lines(self, offset: int) -> bool:
        return self._offsets[bisect_left(self._offsets, offset)] == offset

    def position_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def enclosing(self, position: int) -> list[str]:
        """The lines that open the blocks around this one, going by indentation."""
        openers, depth = [], self._indent(position)
        for earlier in range(position - 1, 0, -1):
            if depth == 0:
                break
            if self.lines[earlier][0] not in "{})]" and (indent := self._indent(earlier)) < depth:
                openers.append(self.lines[earlier])
                depth = indent
        return openers

    def _indent(self, position: int) -> int:
        return _indent(self._raw[self._rows[position]]) if 0 < position < len(self.lines) - 1 else 0


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
