"""The build stage."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from daydream_assets.archive import Archive
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.bodies import Bodies, open_bodies
from daydream_assets.corpus.encoding import encode_record
from daydream_assets.corpus.lineage import Counts, FileHash, Lineage, one_or_many, set_hash
from daydream_assets.corpus.options import BuildOptions
from daydream_assets.corpus.output import Output
from daydream_assets.corpus.selection import RULES, dropping_rules, over_stack_cap
from daydream_assets.corpus.snapshot import Snapshot
from daydream_assets.progress import Progress, quiet, tracked
from daydream_assets.times import now

PREVIEW = 10


@dataclass
class Built:
    counts: Counts
    damaged: dict[str, str]
    preview: dict[str, str | None]  # the first sessions, with their labels
    lineage: Lineage | None  # none for an empty or dry build


class Selection:
    """The runs that go into a corpus, in their order."""

    def __init__(self, snapshot: Snapshot, bodies: Bodies, options: BuildOptions, progress: Progress) -> None:
        self.snapshot, self._bodies, self._progress = snapshot, bodies, progress
        rules = dropping_rules(snapshot, snapshot.runs.values())
        self._outlines, damaged = bodies.prepare([snapshot.runs[key] for key in rules if not rules[key]], progress)
        stacks = {key: outline.stack for key, outline in self._outlines.items()}
        capped = set(over_stack_cap(stacks, options.max_stack_share) if options.stratify_by else ())
        self.sessions = [key for key in stacks if key not in capped]
        self.damaged = snapshot.damaged | damaged
        self._dropped = Counter(rules.values()) + Counter(damaged=len(self.damaged), stack_cap=len(capped))
        self._written = self._redactions = 0

    def lines(self) -> Iterator[bytes]:
        runs, standings = self.snapshot.runs, self.snapshot.standings
        for key in tracked(self.sessions, "Writing records", self._progress):
            line, redactions = encode_record(runs[key], standings[key], self._bodies[key], self._outlines[key].stack)
            self._written += 1
            self._redactions += redactions
            yield line

    def counts(self) -> Counts:
        snapshot = self.snapshot
        return Counts(
            total_runs_in_index=len(snapshot.runs) + len(snapshot.damaged),
            after_filters=len(self._outlines),
            after_stratify=len(self.sessions),
            emitted=self._written,
            dropped={rule: self._dropped[rule] for rule in RULES if self._dropped[rule]},
            only_other_labeler=sum(snapshot.standings[key].foreign for key in snapshot.runs),
            repository_not_looked_up=sum(not snapshot.clearance(snapshot.runs[key]).looked_up for key in self.sessions),
            redactions=self._redactions,
        )


@again_if_cache_cleared
def build(archive: Archive, options: BuildOptions, progress: Progress = quiet) -> Built:
    """Writes the JSONL and its schema, and leaves the lineage for the caller to write."""
    output, snapshot = Output(options.out), Snapshot(archive, options)
    with open_bodies(archive) as bodies:
        selection = Selection(snapshot, bodies, options, progress)
        files = [] if options.dry_run else output.write_corpus(selection.lines())
    counts = selection.counts()
    preview = {key: snapshot.standings[key].label for key in selection.sessions[:PREVIEW]}
    lineage = describe(snapshot, selection.sessions, counts, files) if counts.emitted else None
    return Built(counts, selection.damaged, preview, lineage)


def describe(snapshot: Snapshot, sessions: list[str], counts: Counts, files: list[FileHash]) -> Lineage:
    standings = [snapshot.standings[key] for key in sessions]
    return Lineage(
        trajectory_set_hash=set_hash(sessions),
        labeler_version=one_or_many(row.labeler_version for s in standings for row in (s.person, s.automatic) if row),
        reward_version=one_or_many(each.automatic.reward_version for each in standings if each.automatic),
        as_of=snapshot.as_of.isoformat(),
        created_at=now().isoformat(),
        options=snapshot.filters.model_dump(exclude={"out", "dry_run", "emit_schema_only"}),
        counts=counts,
        files=files,
    )
