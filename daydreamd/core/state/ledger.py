"""What a vault's nights add up to: the pairs asked, the dreams had, and what they cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.ingest.files import printable
from daydreamd.core.records import Marks
from daydreamd.core.state.dreams import Finding, RecordedDream, findings
from daydreamd.core.state.ledger_file import ledger_file, store_findings, store_notes
from daydreamd.core.state.marks import recorded_marks
from daydreamd.core.state.run import RunFolder

EVERY_MODEL = ""
_CANNED = "-fake"


class RecordedNight(NamedTuple):
    run: str
    date: str
    cost_usd: float
    morning: str | None  # the file, once one has been written


@dataclass(frozen=True)
class Ledger:
    vault: str
    moved_from: str | None = None  # set until a night has been had at the new path

    @classmethod
    def of(cls, source: Path, backend: str, notes: Sequence[Doc] = ()) -> Self:
        """By its path, else by its notes. Canned nights have a ledger of their own, and cost a real backend no pair."""
        canned = backend == "fake"
        place = _place(source, canned)
        with ledger_file() as db:
            known = db.execute("SELECT vault FROM places WHERE place = ?", [place]).fetchone()
        return cls(known[0]) if known else cls(*_with_these_notes(notes, canned) or (place, None))

    @property
    def is_canned(self) -> bool:
        return self.vault.endswith(_CANNED)

    def asked(self, model: str) -> set[tuple[str, str]]:
        return set(self._rows("SELECT a, b FROM asked WHERE vault = ? AND only_model IN (?, ?)", EVERY_MODEL, model))

    def asked_texts(self) -> set[str]:
        """The digests that any pair is known by."""
        return {text for pair in self._rows("SELECT a, b FROM asked WHERE vault = ?") for text in pair}

    def dreams(self) -> list[RecordedDream]:
        """Oldest first, but those that the owner has marked come last, in the order in which they were ticked."""
        marks = recorded_marks()
        rows = self._rows(
            "SELECT id, run, coalesce(date, substr(run, 1, 10)), coalesce(cost_usd, 0), connection, finding "
            "FROM dreams LEFT JOIN nights USING (vault, run) WHERE vault = ? ORDER BY nights.rowid, id"
        )
        dreams = {row[0]: self._dream(row, marks.get(row[0], Marks())) for row in rows}
        marked = [dreams.pop(dream) for dream in marks if dream in dreams]
        return [*dreams.values(), *marked]

    def runs(self) -> list[str]:
        """Oldest first."""
        return [row[0] for row in self._rows("SELECT run FROM nights WHERE vault = ? ORDER BY rowid")]

    def nights(self) -> list[RecordedNight]:
        """Oldest first."""
        rows = self._rows("SELECT run, date, cost_usd, morning FROM nights WHERE vault = ? ORDER BY rowid")
        return list(map(RecordedNight._make, rows))

    def last_morning(self) -> Path | None:
        return next((Path(night.morning) for night in reversed(self.nights()) if night.morning), None)

    def mornings(self) -> int:
        return int(self._rows("SELECT count(morning) FROM nights WHERE vault = ?")[0][0])

    def night(self, date: str, name: str) -> RunFolder | None:
        rows = self._rows("SELECT run FROM nights WHERE vault = ? AND date = ? AND name = ? ORDER BY rowid", date, name)
        return RunFolder.of_night(rows[-1][0]) if rows else None

    def add_night(self, run: RunFolder, name: str | None, source: Path, notes: Sequence[Doc]) -> None:
        place = _place(source, self.is_canned), self.vault, printable(str(source.resolve()))
        with ledger_file() as db:
            night = self.vault, run.id, run.date, name
            db.execute("INSERT INTO nights (vault, run, date, name) VALUES (?, ?, ?, ?)", night)
            db.execute("REPLACE INTO places VALUES (?, ?, ?)", place)
            store_notes(db, self.vault, _digests(notes))

    def record_cost(self, run: RunFolder, cost_usd: float) -> None:
        self._change("UPDATE nights SET cost_usd = ?2 WHERE vault = ?1 AND run = ?3", cost_usd, run.id)

    def reopen_pairs(self, run: RunFolder) -> None:
        """Before a night is counted again, so that one rejection never counts as two."""
        self._change("DELETE FROM asked WHERE vault = ? AND run = ?", run.id)

    def add_morning(self, run: RunFolder, out: Path, asked: Iterable[tuple[str, str, str]]) -> None:
        """`asked` holds two digests, and the one model that the pair is closed to, or `EVERY_MODEL`."""
        pairs = [(self.vault, *pair, run.id) for pair in asked]
        with ledger_file() as db:
            db.executemany("INSERT OR IGNORE INTO asked VALUES (?, ?, ?, ?, ?)", pairs)
            db.execute("UPDATE nights SET morning = ? WHERE run = ?", [printable(str(out.resolve())), run.id])
            store_findings(db, self.vault, run.id, findings(run))

    def start_over(self) -> None:
        for table in ("asked", "dreams"):
            self._change(f"DELETE FROM {table} WHERE vault = ?")

    def _dream(self, row: Sequence[Any], marks: Marks) -> RecordedDream:
        *facts, finding = row
        named = dict(zip(("id", "run", "date", "night_cost_usd", "connection"), facts, strict=True))
        finding = finding and Finding.model_validate_json(finding)
        return RecordedDream(**named, vault=self.vault, finding=finding, marks=marks)

    def _rows(self, query: str, *values: str) -> list[Any]:
        with ledger_file() as db:
            return db.execute(query, [self.vault, *values]).fetchall()

    def _change(self, statement: str, *values: object) -> None:
        with ledger_file() as db:
            db.execute(statement, [self.vault, *values])


def has_later_morning(run: RunFolder, out: Path) -> bool:
    """Whether a later night has written this file. Only the dates of nights with one name share a time zone."""
    query = """
        SELECT 1 FROM nights AS other, nights AS own WHERE other.morning = ? AND own.run = ? AND CASE
        WHEN other.name = own.name AND other.date != own.date THEN other.date > own.date
        ELSE other.rowid > own.rowid END
    """
    with ledger_file() as db:
        return bool(db.execute(query, [printable(str(out.resolve())), run.id]).fetchone())


def earlier_paths(source: Path, notes: Sequence[Doc]) -> set[Path]:
    """For a path that has had no night: those of the vaults that hold most of its notes, or most of which it holds."""
    with ledger_file() as db:
        places = db.execute("SELECT place, vault, path FROM places WHERE path NOT NULL").fetchall()
    if {place for place, _, _ in places} & {_place(source, canned) for canned in (False, True)}:
        return set()
    ours, known = _digests(notes), [*_known_notes(canned=False), *_known_notes(canned=True)]
    alike = {vault for (vault, _), theirs in known if 2 * len(ours & theirs) > min(len(ours), len(theirs))}
    return {Path(path) for _, vault, path in places if vault in alike}


def latest_mornings() -> dict[Path, bool]:
    """Each file that a night has written, most recent first, and whether it is still the latest of some vault."""
    with ledger_file() as db:
        rows = db.execute("SELECT vault, morning FROM nights WHERE morning NOT NULL ORDER BY rowid").fetchall()
    latest = set(dict(rows).values())
    return {Path(file): file in latest for _, file in reversed(rows)}


def _place(source: Path, canned: bool) -> str:
    return digest(str(source.resolve()))[:16] + _CANNED * canned


def _digests(notes: Sequence[Doc]) -> set[str]:
    """One for each file, however many sections it is read as."""
    return {note.file_sha or digest(note.text) for note in notes}


def _with_these_notes(notes: Sequence[Doc], canned: bool) -> tuple[str, str] | None:
    """A vault and its last path, if most of its notes were these and most of these were its notes."""
    ours = _digests(notes)
    shares = {known: len(ours & theirs) / max(len(ours), len(theirs)) for known, theirs in _known_notes(canned)}
    # Canned answers are free, so a copy of the sample notes may as well start afresh.
    alike = (known for known in shares if shares[known] > 0.5 and not (canned and Path(known[1]).exists()))
    return max(alike, key=shares.__getitem__, default=None)


def _known_notes(canned: bool) -> Iterator[tuple[tuple[str, str], set[str]]]:
    with ledger_file() as db:
        for vault, path in dict(db.execute("SELECT vault, path FROM places ORDER BY rowid")).items():
            notes = {row[0] for row in db.execute("SELECT digest FROM notes WHERE vault = ?", [vault])}
            if notes and vault.endswith(_CANNED) == canned:
                yield (vault, path), notes
