"""What an evaluation reads: a split of an export, and a file of answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from daydream_assets.corpus.export.rows import Message, Remark
from daydream_assets.corpus.options import LINEAGE_FILE, SPLITS
from daydream_assets.errors import DaydreamError
from daydream_assets.evaluation.reward import answer_text
from daydreamd.common.files import sha256_of
from daydreamd.common.storage import read_text

T = TypeVar("T")


class Diff(msgspec.Struct):
    """What an evaluation needs of a `prompt` row."""

    id: str
    prompt: list[Message]
    accepted_findings: list[Remark]
    rejected_findings: list[Remark]
    session_id: str
    repository: str | None
    pull_request: int | None

    @property
    def change(self) -> str:
        return f"{self.repository}#{self.pull_request}" if self.pull_request else self.session_id


class Split(NamedTuple):
    name: str
    sha256: str
    diffs: list[Diff]


class _AnswerLine(msgspec.Struct):
    id: str | int  # a data frame turns an id that is all digits into a number
    answer: str | list[dict[str, Any]] | None


def read_split(export: Path, name: str) -> Split:
    path = _split_file(export, name)
    if not path.is_file():
        raise DaydreamError(_why_missing(export, name))
    diffs = [diff for _, diff in _lines(path, Diff, "Write the export again with `daydream corpus export`.")]
    return Split(name, sha256_of(path), diffs)


def read_answers(path: Path, split: Split) -> dict[str, str]:
    """By id. A null answer is one that was not given."""
    ids, first_seen = {diff.id for diff in split.diffs}, dict[str, tuple[int, _AnswerLine]]()
    for number, line in _lines(path, _AnswerLine, 'Each line must be like {"id": "...", "answer": "..."}.'):
        if (id_ := str(line.id)) not in ids:
            raise DaydreamError(
                f"{path}, line {number}: the {split.name} split has no row with the id {id_!r}. "
                "Are these the answers to another --split, or to another export?"
            )
        first_number, first = first_seen.setdefault(id_, (number, line))
        if first.answer != line.answer:
            raise DaydreamError(f"{path}: lines {first_number} and {number} give different answers for {id_!r}.")
    return {id_: answer_text(line.answer) for id_, (_, line) in first_seen.items() if line.answer is not None}


def _lines(path: Path, kind: type[T], advice: str) -> Iterator[tuple[int, T]]:
    # Not splitlines, which also breaks at characters that JSON leaves bare in a string.
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                yield number, msgspec.json.decode(line, type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            raise DaydreamError(f"{path}, line {number}: {error}. {advice}") from None


def _split_file(export: Path, name: str) -> Path:
    return export / "prompt" / f"{name}.jsonl"


def _why_missing(export: Path, name: str) -> str:
    if others := [each for each in SPLITS if _split_file(export, each).is_file()]:
        return f"{export} has no rows in a split named {name!r}. Choose another with --split: {', '.join(others)}."
    if (export / LINEAGE_FILE).is_file():
        return f"{export} has no `prompt` rows. Write them with `daydream corpus export --format prompt`."
    return f"{export} is not an export. Name the folder that `daydream corpus export` wrote."
