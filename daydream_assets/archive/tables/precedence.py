"""Which of a run's observations win."""

from msgspec import Struct

from daydream_assets.archive.rows import Observation


class Winners(Struct, gc=False):
    """A person decides the label, and leaves the reward and the evidence to the automatic observation."""

    person: Observation | None = None
    automatic: Observation | None = None
    foreign: bool = False  # only another tool has annotated the run

    def add(self, row: Observation, *, any_labeler: bool = False) -> None:
        """A later row replaces an earlier one of its kind, except that another tool's never replaces ours."""
        trusted = row.ours or any_labeler
        if row.by_person:
            self.person = row
        elif trusted or self.foreign or not self.automatic:
            self.automatic, self.foreign = row, not trusted
