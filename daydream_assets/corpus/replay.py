"""Building a corpus again from its lineage."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import msgspec
from pydantic import ValidationError

from daydream_assets.cache import short_hash
from daydream_assets.corpus.lineage import read_lineage, set_hash
from daydream_assets.corpus.options import BuildOptions
from daydream_assets.corpus.output import changed_files
from daydream_assets.corpus.selection.rules import RULES
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.errors import DaydreamError, by_cause
from daydream_assets.options import absolute
from daydreamd.common.config_files import problems

_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Replay:
    def __init__(self, asked: BuildOptions) -> None:
        path = absolute(asked.from_lineage or "")
        self._lineage = lineage = read_lineage(path)
        if lineage.counts.rows:
            raise DaydreamError(f"{path} describes an export; repeat it with its options and --as-of {lineage.as_of}.")
        self._original = path.with_name(PurePath(lineage.files[0].name).name)
        out = asked.out if "out" in asked.model_fields_set else str(self._original)
        try:
            self.options = BuildOptions.model_validate(lineage.options | {"as_of": lineage.as_of, "out": out})
        except ValidationError as error:
            raise DaydreamError(f"The options in {path} are not valid: {problems(error)}") from None

    def checked(self, lines: Iterable[bytes], selection: Selection) -> Iterator[bytes]:
        """Raises after the last line if they are not the same bytes, before anything is replaced."""
        content, originals, differences = hashlib.sha256(), self._original_records(), {}
        for line in lines:
            content.update(line)
            if originals is not None:
                key, now = _outline(line)
                if (then := originals.pop(key, None)) != now:
                    differences[key] = _difference(then, now)
            yield line
        if content.hexdigest() != self._lineage.files[0].sha256:
            differences |= dict.fromkeys(originals or (), "no longer in the corpus")
            details = [*by_cause(differences), *self._by_lineage_alone(selection, compared=originals is not None)]
            raise DaydreamError(
                "\n".join(["The archive no longer gives that corpus, so nothing was written.", *details])
            )

    def _original_records(self) -> dict[str, dict[str, str]] | None:
        if self._original.name in changed_files(self._original.parent, self._lineage):
            return None
        with self._original.open("rb") as lines:
            return dict(map(_outline, lines))

    def _by_lineage_alone(self, selection: Selection, *, compared: bool) -> Iterator[str]:
        then, now = self._lineage.counts, selection.counts(0, 0)
        if set_hash(selection.stacks) != self._lineage.trajectory_set_hash:
            yield f"The set of sessions differs: {then.emitted} then, {now.after_stratify} now."
            for rule in (rule for rule in RULES if now.dropped.get(rule, 0) > then.dropped.get(rule, 0)):
                yield f"More runs are dropped by {rule}: {RULES[rule]}."
        elif not compared:
            yield f"The sessions are the same and their content is not. With {self._original} intact, this names them."


def _outline(line: bytes) -> tuple[str, dict[str, str]]:
    fields = _fields(line)
    return msgspec.json.decode(fields["session_id"]), {name: short_hash(bytes(value)) for name, value in fields.items()}


def _difference(then: dict[str, str] | None, now: dict[str, str]) -> str:
    if then is None:
        return "new in the corpus"
    return f"differs in {', '.join(sorted(name for name in then | now if then.get(name) != now.get(name)))}"
