"""One reviewed commit's rows, in each format."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import asdict

from daydream_assets.archive import MinedReview
from daydream_assets.archive.folder import TRAJECTORY
from daydream_assets.archive.formats import Trajectory
from daydream_assets.archive.patches import Hunk
from daydream_assets.corpus.export import rows
from daydream_assets.corpus.export.answers import write_answer
from daydream_assets.corpus.export.rendering import chat
from daydream_assets.corpus.export.rendering.diffs import reviewed_hunks
from daydream_assets.corpus.export.rendering.examples import Example, Session, for_training
from daydream_assets.corpus.export.rendering.prompts import Part, TokenBudget, hunk_at, parts
from daydream_assets.corpus.export.rows import Message, Row
from daydream_assets.corpus.selection.snapshot import reviewer_of
from daydream_assets.errors import DamagedRun
from daydream_assets.labeling.examples import Kind
from daydream_assets.privacy import Scrubber


class CommitRows:
    """A method for each format. Text is cleaned once, when a format first needs it."""

    def __init__(
        self, sessions: Mapping[Session, Sequence[Example]], scrubber: Scrubber, budget: TokenBudget, *, clean: bool
    ) -> None:
        self.sessions, self.scrubber, self._budget, self._clean = sessions, scrubber, budget, clean
        self.unreadable: dict[str, str] = {}

    def findings(self) -> Iterator[Row]:
        for session, examples in self.sessions.items():
            yield from (self._finding(session, each) for each in examples)

    def sft(self) -> Iterator[Row]:
        for part, good in self.answered:
            yield rows.SftRow(**self._about(part, good), completion=_answer(good))

    def messages(self) -> Iterator[Row]:
        for part, good in self.answered:
            shared = self._about(part, good)
            yield rows.MessagesRow(messages=shared.pop("prompt") + _answer(good), **shared)

    def kto(self) -> Iterator[Row]:
        for part in self.parts:
            for each in part.examples:
                yield rows.KtoRow(
                    **self._about(part, [each]), completion=_answer([each]), label=each.kind == "positive"
                )

    def dpo(self) -> Iterator[Row]:
        for part in self.parts:
            for good, bad in zip(
                _of_kind(part.examples, "positive"), _of_kind(part.examples, "negative"), strict=False
            ):
                yield rows.DpoRow(**self._about(part, [good, bad]), chosen=_answer([good]), rejected=_answer([bad]))

    def prompt(self) -> Iterator[Row]:
        for part in self.parts:
            yield rows.PromptRow(
                **self._about(part, part.examples),
                accepted_findings=[each.remark for each in _of_kind(part.examples, "positive")],
                rejected_findings=[each.remark for each in _of_kind(part.examples, "negative")],
                clean=self._clean,
            )

    def agent(self) -> Iterator[Row]:
        for session in self.sessions:
            accepted = session.standing.label == session.standing.pull_request_label == "accepted"
            if accepted and not isinstance(session.run, MinedReview):
                yield from self._conversations(session, _of_kind(for_training(self.sessions[session]), "positive"))

    @cached_property
    def answered(self) -> list[tuple[Part, list[Example]]]:
        """The prompts whose right answer is known, with it."""
        found = ((part, _of_kind(part.examples, "positive")) for part in self.parts)
        return [(part, good) for part, good in found if good or self._clean]

    @cached_property
    def teachable(self) -> list[Example]:
        return for_training(each for examples in self.sessions.values() for each in examples)

    def unshown(self) -> int:
        """How many examples are about something that no prompt shows."""
        return len(self.teachable) - sum(len(part.examples) for part in self.parts)

    @cached_property
    def parts(self) -> list[Part]:
        """A part with no finding is not known to be clean. One clean change gives one row, however large it is."""
        if not self.teachable and not self._clean:
            return []
        title = self.scrubber.text(next((each.title for each in self.sessions if each.title), ""))
        found = list(parts(title, self._hunks, self.teachable, self._budget))
        return found[:1] if self._clean else [part for part in found if part.examples]

    @cached_property
    def _hunks(self) -> list[Hunk]:
        return reviewed_hunks(self.sessions, self.scrubber)

    def _about(self, part: Part, examples: Sequence[Example]) -> dict[str, Any]:
        authors = {each.session_id for each in examples}
        sources = [each for each in self.sessions if self._clean or each.run.session_id in authors]
        return _shared(sources[0], examples) | {
            "id": part.id,
            "session_ids": [each.run.session_id for each in sources],
            "prompt": [Message("user", part.prompt)],
        }

    def _finding(self, session: Session, example: Example) -> Row:
        finding, hunk, annotation = example.finding, hunk_at(example, self._hunks), session.annotation
        return rows.FindingRow(
            **_shared(session, [example]),
            **asdict(example.remark),
            diff_hunk=hunk.text if hunk else None,
            severity=finding.severity,
            verdict=finding.verdict,
            outcome=finding.outcome,
            evidence=finding.evidence,
            evidence_url=finding.url,
            example=example.kind,
            persons_label=session.persons_label,
            # Without the fraction, loaders take the text for a time and rewrite it.
            valid_at=f"{annotation.valid_at:%Y-%m-%dT%H:%M:%S.%fZ}" if annotation and annotation.valid_at else None,
            reviewer=reviewer_of(session.run),
            url=finding.comment_url,
            reviewed_commit=annotation.rubric.reviewed_commit if annotation else None,
            suggestion=example.suggestion,
            first_line=finding.first_line or finding.line,
            on_removed_lines=bool(finding.on_removed_lines),
        )

    def _conversations(self, session: Session, good: Sequence[Example]) -> Iterator[Row]:
        """A subagent answers only for the files that it looked at."""
        for name, trajectory in self._trajectories(session) if good else ():
            own = [each for each in good if name == TRAJECTORY or chat.looked_at(trajectory, each.finding.path)]
            if own and (messages := chat.messages(trajectory)):
                messages, tools = self.scrubber.json([messages, (trajectory.agent or {}).get("tool_definitions") or []])
                messages = chat.ending_on(messages, write_answer([each.remark for each in own]))
                yield rows.AgentRow(**_shared(session, own), trajectory=name, messages=messages, tools=tools)

    def _trajectories(self, session: Session) -> Iterator[tuple[str, Trajectory]]:
        for file in session.folder.trajectory_names():
            try:
                yield from chat.with_embedded(file, session.folder.trajectory(Trajectory, file))
            except DamagedRun as error:
                self.unreadable.setdefault(session.run.session_id, f"a trajectory was left out: {error}")


def _shared(session: Session, examples: Sequence[Example]) -> dict[str, Any]:
    return session.origin | {"model_labelled": any(each.finding.model_labelled for each in examples)}


def _of_kind(examples: Sequence[Example], kind: Kind) -> list[Example]:
    return [each for each in examples if each.kind == kind]


def _answer(examples: Sequence[Example]) -> list[Message]:
    return [Message("assistant", write_answer([each.remark for each in examples]))]
