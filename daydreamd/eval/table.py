"""A table, as Markdown and as CSV."""

from typing import NamedTuple

import polars as pl

from daydreamd.core.state.run import Row


class Table(NamedTuple):
    name: str
    title: str
    rows: list[Row]
    note: str = ""

    def markdown(self) -> str:
        if not self.rows:
            return f"## {self.title}\n\nThis run has nothing for this table.\n"
        lines = [list(self.rows[0]), ["---"] * len(self.rows[0]), *(row.values() for row in self._cells())]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return "\n\n".join(filter(None, [f"## {self.title}", grid, self.note])) + "\n"

    def csv(self) -> str:
        return pl.DataFrame(self._cells()).write_csv() if self.rows else ""

    def _cells(self) -> list[dict[str, str]]:
        return [{column: _cell(value) for column, value in row.items()} for row in self.rows]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "n/a" if value is None else str(value)
