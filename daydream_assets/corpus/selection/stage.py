"""The runs that go into a build, an export or a report, with the account of those that do not."""

from collections import Counter, deque
from collections.abc import Collection, Generator, Mapping
from typing import Self

from daydream_assets.corpus.lineage import Counts, FileHash, Lineage, one_or_many, set_hash
from daydream_assets.corpus.records.cache import RecordCache, RecordSummary
from daydream_assets.corpus.records.stacks import read_stacks
from daydream_assets.corpus.selection.rules import RULES, dropping_rules
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.errors import DamagedRun
from daydream_assets.times import now
from daydreamd.common.progress import Progress, tracked

NOT_RECORDED = {"out", "dry_run", "emit_schema_only", "from_lineage"}


class Selection:
    """The rules apply at once. A run that passes them is kept when `admit` has read its files."""

    def __init__(self, snapshot: Snapshot, ignoring: Collection[str] = ()) -> None:
        self.snapshot = snapshot
        rules = dropping_rules(snapshot, snapshot.runs.values(), ignoring)
        self._passed = [snapshot.runs[key] for key in rules if not rules[key]]
        self.stacks: dict[str, str | None] = {}  # of the kept runs, in their order
        self.damaged = dict(snapshot.damaged)
        self._after_filters = 0
        self._dropped = Counter(rules.values()) + Counter(damaged=len(self.damaged))

    def admit(self, record_cache: RecordCache | None, progress: Progress) -> Generator[str, None, None]:
        """With a record cache, a run must give a whole training record. Without, it needs no trajectory."""
        runs = self._passed
        found = record_cache.prepare(runs) if record_cache else read_stacks(self.snapshot.archive, runs)
        for _, (key, each) in zip(tracked(runs, "Reading runs", progress), found, strict=True):
            if isinstance(each, DamagedRun):
                self.damaged[key] = str(each)
                self._dropped["damaged"] += 1
            else:
                self.stacks[key] = each.stack if isinstance(each, RecordSummary) else each
                self._after_filters += 1
                yield key

    def admit_all(self, record_cache: RecordCache | None, progress: Progress) -> Self:
        deque(self.admit(record_cache, progress), maxlen=0)
        return self

    def drop(self, sessions: Collection[str], rule: str) -> None:
        self._dropped[rule] += len(sessions)
        for key in sessions:
            del self.stacks[key]

    def counts(self, emitted: int, redactions: int, rows: Mapping[str, int] | None = None) -> Counts:
        """`rows` has each session's number of rows, where that is not one."""
        snapshot, licences, private = self.snapshot, Counter[str](), 0
        for key, size in (dict.fromkeys(self.stacks, 1) if rows is None else rows).items():
            clearance = snapshot.clearance(snapshot.runs[key])
            licences[clearance.licence or ("none" if clearance.looked_up else "unknown")] += size
            private += size * clearance.private
        return Counts(
            total_runs_in_index=len(snapshot.runs) + len(snapshot.damaged),
            after_filters=self._after_filters,
            after_stratify=len(self.stacks),
            emitted=emitted,
            dropped={rule: self._dropped[rule] for rule in RULES if self._dropped[rule]},
            only_other_labeler=sum(snapshot.standings[key].foreign for key in snapshot.runs),
            repository_not_looked_up=sum(not snapshot.clearance(snapshot.runs[key]).looked_up for key in self.stacks),
            redactions=redactions,
            licences=dict(licences.most_common()),
            private=private,
        )

    def lineage(self, sessions: Collection[str], counts: Counts, files: list[FileHash]) -> Lineage:
        standings = [self.snapshot.standings[key] for key in sessions]
        return Lineage(
            trajectory_set_hash=set_hash(sessions),
            labeler_version=one_or_many(
                row.labeler_version for s in standings for row in (s.person, s.automatic) if row
            ),
            reward_version=one_or_many(each.automatic.reward_version for each in standings if each.automatic),
            as_of=self.snapshot.as_of.isoformat(),
            created_at=now().isoformat(),
            options=self.snapshot.filters.model_dump(exclude=NOT_RECORDED),
            counts=counts,
            files=files,
        )
