"""One commit's rows as lines of JSON, with what the export must know to keep or drop them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from daydream_assets.archive import Run
from daydream_assets.corpus.export.rendering.examples import Example, Session
from daydream_assets.corpus.export.rendering.formats import CommitRows
from daydream_assets.corpus.export.rendering.prompts import TokenBudget
from daydream_assets.corpus.export.repeats import Fingerprint, fingerprint
from daydream_assets.corpus.export.rows import ROWS, DiffRow, KtoRow, Row
from daydream_assets.corpus.options import ExportOptions
from daydream_assets.corpus.records.encoding import json_line
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.errors import DamagedRun
from daydream_assets.labeling.standing import Standing
from daydream_assets.privacy import Scrubber

TEXT_FIELDS = {"prompt", "completion", "chosen", "rejected", "messages", "tools", "title", "body", "diff_hunk"}


class Line(Struct, gc=False):
    format: str
    json: bytes | None  # None if the row is too long
    sessions: list[str]  # the row bears the id of the first
    prompt_id: str | None
    kto_label: bool | None


class Prompts(Struct, gc=False):
    ids: list[str] = []
    answered: list[str] = []  # the ids of those whose right answer is known
    unshown: int = 0  # examples that are in none


class RenderedCommit(Struct):
    lines: list[Line] = []
    diff: Fingerprint | None = None
    prompts: Prompts | None = None  # None if it has nothing to teach
    redactions: int = 0
    damaged: dict[str, str] = {}  # sessions that give no rows, with the cause
    incomplete: dict[str, str] = {}  # sessions that give some


class Renderer:
    def __init__(self, selection: Selection, options: ExportOptions, budget: TokenBudget) -> None:
        self._selection, self._options, self._budget, self._formats = selection, options, budget, options.formats()
        self._has_prompts = any(issubclass(ROWS[name], DiffRow) for name in self._formats)

    def render(self, known: Sequence[tuple[Run, Standing]], *, clean: bool = False) -> RenderedCommit:
        """`known` are the sessions that reviewed the commit."""
        made, sessions = RenderedCommit(), dict[Session, list[Example]]()
        scrubber = Scrubber(self._selection.snapshot.logins(*known[0], known[1:]))
        for run, standing in known:
            with _noting_damage(made, [run]):
                session = Session(self._selection, run, standing)
                sessions[session] = session.examples(scrubber, self._options.evidence)
        with _noting_damage(made, [each.run for each in sessions]):
            source = CommitRows(sessions, scrubber, self._budget, clean=clean)
            made.lines = [self._line(name, row) for name in self._formats for row in getattr(source, name)()]
            made.diff = fingerprint(next((each.diff for each in sessions if each.diff), ""))
            made.prompts = self._prompts(source) if source.teachable or clean else None
            made.redactions, made.incomplete = scrubber.redactions, source.unreadable
        return made

    def _line(self, name: str, row: Row) -> Line:
        json, most = json_line(row, order=None), self._options.most_characters(name)
        too_long = most and len(json) > most and _text_length(row) > most
        sessions, prompt_id = (row.session_ids, row.id) if isinstance(row, DiffRow) else ([row.session_id], None)
        return Line(
            name, None if too_long else json, sessions, prompt_id, row.label if isinstance(row, KtoRow) else None
        )

    def _prompts(self, source: CommitRows) -> Prompts:
        if not self._has_prompts:
            return Prompts()
        return Prompts([part.id for part in source.parts], [part.id for part, _ in source.answered], source.unshown())


@contextmanager
def _noting_damage(made: RenderedCommit, runs: Sequence[Run]) -> Iterator[None]:
    try:
        yield
    except (DamagedRun, RecursionError) as error:
        made.damaged |= {run.session_id: str(error) for run in runs}


def _text_length(row: Row) -> int:
    return _characters(msgspec.to_builtins([getattr(row, name) for name in TEXT_FIELDS & {*row.__struct_fields__}]))


def _characters(value: object) -> int:
    if isinstance(value, dict | list):
        return sum(map(_characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 0
