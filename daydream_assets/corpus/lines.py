"""A corpus's lines. One is made again only when something that it was made from has changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from daydream_assets.annotation.reward import without_outcome
from daydream_assets.archive import Observation
from daydream_assets.cache import short_hash
from daydream_assets.corpus.records.cache import CachedLine, RecordCache, version_of_code
from daydream_assets.corpus.records.encoding import RecordSource, encode_records
from daydream_assets.corpus.selection.snapshot import RUNS_A_READ, Snapshot
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.labeling.standing import Standing
from daydreamd.common.batches import batched


class CorpusLines:
    def __init__(self, selection: Selection, sessions: Iterable[str], record_cache: RecordCache) -> None:
        self._snapshot, self._stacks = selection.snapshot, selection.stacks
        self._sessions, self._cache = sessions, record_cache
        self._code = version_of_code(CorpusLines, encode_records, Snapshot, Standing, Observation, without_outcome)
        self.written = self.redactions = 0

    def __iter__(self) -> Iterator[bytes]:
        for batch in batched(self._sessions, RUNS_A_READ):
            for line in self._lines(batch):
                self.written += 1
                self.redactions += line.redactions
                yield line.json

    def _lines(self, sessions: Sequence[str]) -> list[CachedLine]:
        inputs = {key: short_hash(self._code, self._cache.stamp(key), self._snapshot.inputs(key)) for key in sessions}
        lines = {key: line for key, line in self._cache.lines.some(sessions).items() if line.inputs == inputs[key]}
        if stale := {key: inputs[key] for key in sessions if key not in lines}:
            self._cache.lines.put(made := self._made(stale))
            lines |= made
        return [lines[key] for key in sessions]

    def _made(self, inputs: Mapping[str, str]) -> dict[str, CachedLine]:
        snapshot, unlabelled = self._snapshot, self._cache.unlabelled(inputs)
        sources = [
            RecordSource(run, standing, unlabelled[key], self._stacks[key], snapshot.logins(run, standing))
            for key, (run, standing) in zip(inputs, snapshot.in_full(inputs), strict=True)
        ]
        return {key: CachedLine(inputs[key], *made) for key, made in zip(inputs, encode_records(sources), strict=True)}
