"""What an assistant may do with a vault. The notes are read anew for each call, so a new private mark holds at once."""

import threading
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from mcp.server.mcpserver import Context
from pydantic import BaseModel, Field

from daydreamd.adapters import load_notes
from daydreamd.backends import load_backend
from daydreamd.common.config_files import validated
from daydreamd.common.errors import DaydreamError
from daydreamd.common.progress import Progress
from daydreamd.core import night
from daydreamd.core.answers.stage import choose_models
from daydreamd.core.ingest.documents import Corpus, Skipped
from daydreamd.core.morning.delivery import still_unread
from daydreamd.core.morning.page import summary
from daydreamd.core.options import Dream
from daydreamd.core.state.dreams import RecordedDream
from daydreamd.core.state.ledger import Ledger
from daydreamd.core.state.search import ListedDream, Search, VerdictFilter, listed
from daydreamd.core.state.sending import as_last_sent
from daydreamd.core.state.status import VaultStatus
from daydreamd.core.state.vaults import as_last_read
from daydreamd.mcp.progress import reported_to

Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class NightResult(BaseModel):
    summary: str
    stopped_early: str | None
    dreams: list[ListedDream]
    budget_left_usd: float


class LatestMorning(BaseModel):
    date: str
    dreams: list[ListedDream]
    unread_from_earlier: list[ListedDream]


class SearchResult(BaseModel):
    matches: int
    dreams: list[ListedDream]


class Status(VaultStatus):
    backend: str
    budget_left_usd: float


class _Vault(NamedTuple):
    options: Dream
    corpus: Corpus
    ledger: Ledger


class Tools:
    """A public method's docstring is what the assistant reads about that tool."""

    def __init__(self, given: Dream) -> None:
        self._given = given
        options, corpus, _ = self._open()
        options = as_last_sent(options, corpus)
        self._backend, self.provider = options.backend, load_backend(options.backend)
        choose_models(options, self.provider)
        self._spent_usd, self._unpriced_calls = 0.0, 0
        self._dreaming = threading.Lock()  # two nights at once would each spend what is left
        self.notes_at_start = len(corpus)

    def dream(
        self,
        context: Context,
        note: Text | None = None,
        since: Text | None = None,
        about: Text | None = None,
        pairs: Annotated[int, Field(ge=1)] = 5,
    ) -> NightResult:
        """Look for new connections between the notes. This spends money from a fixed budget, and may take minutes.

        To aim it, give `note` (a path in the vault, or a note's name) to pair that note with the rest, `since` (7d, 2w
        or a date) to favour recent notes, or `about` (a question). `pairs` is how many pairs to ask about.
        """
        aims = {name: aim for name, aim in {"note": note, "since": since, "about": about}.items() if aim}
        with self._dreaming:
            options, corpus, _ = self._open()
            if (options := as_last_sent(options, corpus)).backend != self._backend:
                raise DaydreamError("The vault has had another backend since this server started. Start it again.")
            options = options.overridden(aims | self._allowance() | {"n": min(pairs, options.n)})
            made = self._night(corpus, options, reported_to(context))
        stops = (outcome.detail for outcome in made.outcomes if outcome.reason == "budget")
        return NightResult(
            summary=summary(made.outcomes, made.run.metadata["cost_usd"]),
            stopped_early=night.failure(made.outcomes) or next(stops, None),
            dreams=_of_night(made.run.id, self._shareable()),
            budget_left_usd=self._left_usd,
        )

    def read_morning(self) -> LatestMorning:
        """The latest night's dreams, and those of the week before it that the owner has not reviewed."""
        _, corpus, ledger = self._open()
        if not (had := [each for each in ledger.nights() if each.morning]):
            raise DaydreamError("This vault has had no morning yet. Call `dream` for one.")
        last, dreams = had[-1], night.shareable_dreams(ledger, corpus)
        unread = [listed(dream) for dream in still_unread(dreams, last.date) if dream.run != last.run]
        return LatestMorning(date=last.date, dreams=_of_night(last.run, dreams), unread_from_earlier=unread)

    def record_verdict(self, dream_id: Text, verdict: Literal["keep", "known", "no"], remark: Text = "") -> str:
        """Record what the owner thinks of a dream, in place of any earlier verdict. Ask them; do not decide for them.

        keep: worth acting on. known: not new to them. no: not worth their time. Later nights learn from verdicts.
        """
        options, corpus, ledger = self._open()
        night.record_verdict(ledger, corpus, dream_id, verdict.upper(), remark)
        is_written = night.keep(ledger, options.keep_in, lambda: corpus) and verdict == "keep"
        return f"Recorded {verdict}{', and saved it as a note' if is_written else ''}."

    def search_dreams(
        self,
        words: Text = "",
        verdict: VerdictFilter | None = None,
        note: Text = "",
        since: Text | None = None,
        until: Text | None = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
    ) -> SearchResult:
        """Search the dreams of all nights, newest first. Every filter that is given must match.

        `note` is part of a note's path or title. `since` and `until` are a date, or a time such as 7d. A dream with
        no verdict is `unread`, or `killed` if the critic set it aside.
        """
        filters = {"search": words, "verdict": verdict, "note": note, "since": since, "until": until}
        found = validated(Search, filters, "the search").among(self._shareable())
        return SearchResult(matches=len(found), dreams=list(map(listed, found[:limit])))

    def status(self) -> Status:
        """How many notes are covered, what was spent, the share of dreams kept, and what may still be spent."""
        _, corpus, ledger = self._open()
        facts = night.status(ledger, corpus).model_dump()
        return Status(**facts, backend=self.provider.name, budget_left_usd=self._left_usd)

    def _open(self) -> _Vault:
        """Only its notes can tell a vault that has moved, and its other sources then come with it."""
        given = self._given
        corpus = load_notes(options := as_last_read(ledger := Ledger.of(given.path, given.backend), given))
        if (known := Ledger.of(given.path, given.backend, corpus)) != ledger:
            corpus = load_notes(options := as_last_read(known, given))
        corpus.skipped = [Skipped("", "is left out")] * len(corpus.skipped)  # so that no error names one
        corpus.reminders = []
        return _Vault(options, corpus, known)

    def _shareable(self) -> list[RecordedDream]:
        _, corpus, ledger = self._open()
        return night.shareable_dreams(ledger, corpus)

    def _night(self, corpus: Corpus, options: Dream, progress: Progress) -> night.Night:
        run = night.freeze_notes(corpus, options, datetime.now().astimezone().date())
        try:
            return night.finish(run, options, self.provider, progress)
        finally:  # a night that fails has cost something too
            self._spent_usd += run.metadata.get("cost_usd", 0)
            self._unpriced_calls += run.metadata.get("unpriced_calls", 0)

    def _allowance(self) -> dict[str, float]:
        calls = self._given.unpriced_calls - self._unpriced_calls
        if calls < 1 or (self._spent_usd and not self._left_usd):
            raise DaydreamError("This server's budget is spent. Only its owner can start it again with a new one.")
        return {"budget_usd": self._left_usd, "unpriced_calls": calls}

    @property
    def _left_usd(self) -> float:
        return max(round(self._given.budget_usd - self._spent_usd, 6), 0.0)


def _of_night(run: str, dreams: Iterable[RecordedDream]) -> list[ListedDream]:
    return [listed(dream) for dream in dreams if dream.run == run and "killed" not in dream.verdicts]
