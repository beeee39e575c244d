"""The judgements that earlier observations hold, and the threads that still lack one."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from daydream_assets.annotation.values import Annotation, Judgement
from daydream_assets.harvest.evidence import Comment, LineEdit, Thread


class ThreadWithReplies(NamedTuple):
    thread: Thread
    replies: Sequence[Comment]  # people's

    def hash(self) -> str:
        """Stored in observations, so its recipe cannot change. It leaves out logins and links, which can."""
        content = [self.thread.opening.body, *([reply.body, reply.created_at] for reply in self.replies)]
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()


class ThreadWithEdit(NamedTuple):
    thread: Thread
    edit: LineEdit

    def hash(self) -> str:
        content = [self.thread.opening.body, self.edit.before, self.edit.after]
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()


class Judgements:
    def __init__(self, known: Iterable[Judgement], backend: str | None = None) -> None:
        self._backend = backend
        self._known: dict[str, Judgement] = {}
        self.wanted: dict[str, ThreadWithReplies | ThreadWithEdit] = {}
        self.add(known)

    def add(self, judgements: Iterable[Judgement]) -> None:
        self._known |= {each.thread_hash: each for each in judgements}

    def of(self, case: ThreadWithReplies | ThreadWithEdit, *, needed: bool) -> Judgement | None:
        known = self._known.get(key := case.hash())
        # A trial with the fake backend must not keep a real model from looking.
        canned = known and known.backend == "fake" and self._backend != "fake"
        if needed and (not known or canned):
            self.wanted[key] = case
        return known

    def could_change(self, annotation: Annotation) -> bool:
        undecided = (each.undecided_replies or each.evidence == "lines_changed" for each in annotation.rubric.findings)
        return self._backend is not None and any(undecided)
