"""One sample review, and what people then did about it."""

import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from posixpath import split
from typing import Any, Self

from daydream_assets.demo.repository import MAIN, SampleRepository
from daydream_assets.demo.scenes import Flaw, Scene, scenes
from daydream_assets.harvest.evidence import Comment, PullRequest, Thread
from daydream_assets.reviewers import FOOTER

AUTHOR, MAINTAINER, POSTER = "sample-author", "sample-maintainer", "daydream-review"
STEP = timedelta(minutes=7)


@dataclass
class SampleReview:
    repository: SampleRepository
    scene: Scene
    origin: str
    clock: datetime
    verdicts: list[str] = field(default_factory=lambda: ["consistent", "consistent"])
    grounding: float | None = 1.0
    steps: int = 4
    number: int = 0  # default: the repository's next
    manifest: dict[str, Any] = field(default_factory=dict)  # values to put over the usual ones, by section
    threads: list[Thread] = field(default_factory=list)

    def __post_init__(self) -> None:
        repository = self.repository
        era = 0 if self.number else repository.reviews // len(scenes())  # a repeated scene needs a new path
        repository.reviews = self.number = self.number or repository.reviews + 1
        self.archived_at = self.clock
        self.session_id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{repository.slug}#{self.number}"))
        folder, name = split(self.scene.path)
        self.path = f"{folder}/v{era % 16}/{split(repository.slug)[1]}_{era}_{name}" if era else self.scene.path
        self.branch = f"{self.scene.branch}-{self.number}"
        self.ref, self.base = f"refs/heads/{self.branch}", repository.refs[MAIN]
        self.files: dict[str, str | None] = {self.path: self.scene.text}
        self.head = repository.commit(self.ref, self.base, self.files, self.clock - STEP)
        self.commits = [self.head]

    @property
    def pull(self) -> PullRequest:
        return self.repository.recorded.pulls[self.number]

    def fingerprint(self, flaw: Flaw) -> str:
        return hashlib.sha256(f"{self.session_id}{flaw.title}".encode()).hexdigest()

    def open_pull(self, *, linked: bool = True) -> Self:
        """A run made before its pull request is not `linked` to it."""
        slug, recorded = self.repository.slug, self.repository.recorded
        recorded.commits[self.number] = self.commits
        recorded.pulls[self.number] = PullRequest(
            repository=slug,
            number=self.number,
            url=f"{self.origin}/{slug}/pull/{self.number}",
            title=self.scene.branch.replace("-", " ").capitalize(),
            branch=self.branch,
            base_branch="main",
            state="open",
            author=AUTHOR,
            created_at=self.clock,
            head=self.commits[-1],
            base=self.base,
            reviewers=[MAINTAINER],
        )
        self.ref = f"refs/pull/{self.number}/head"
        self.repository.refs[self.ref] = self.repository.refs.pop(f"refs/heads/{self.branch}")
        if linked:
            self.manifest.setdefault("pr", {"number": self.number, "repo": slug})
        return self

    def post(self, *findings: int) -> Self:
        for flaw in (self.scene.findings[n] for n in findings):
            marker = f"<!-- daydream-finding: {self.fingerprint(flaw)} -->"
            body = f"**{flaw.title}**\n\n{flaw.body}\n\n{FOOTER}0.27.0]({self.origin})</sub>\n\n{marker}"
            opening = self._comment(body, POSTER, by_bot=True)
            self.threads.append(
                Thread(path=self.path, line=self.scene.line_of(flaw), commit=self.head, opening=opening)
            )
            self.pull.threads.append(self.threads[-1])
        return self

    def comment(self, finding: int, author: str, body: str, *, by_bot: bool = False) -> Self:
        """Another reviewer's thread, on the lines of one of the scene's findings."""
        flaw = self.scene.findings[finding]
        first = self.scene.line_of(flaw)
        return self.comment_on(first, first + len(flaw.old.splitlines()) - 1, author, body, by_bot=by_bot)

    def comment_on(self, first: int, last: int, author: str, body: str, *, by_bot: bool = False) -> Self:
        opening = self._comment(body, author, by_bot=by_bot)
        self.threads.append(Thread(path=self.path, first_line=first, line=last, commit=self.head, opening=opening))
        self.pull.threads.append(self.threads[-1])
        return self

    def reply(self, thread: int, body: str, author: str | None = AUTHOR, **details: Any) -> Self:
        self.clock += STEP
        self.threads[thread].replies.append(self._comment(body, author, **details))
        return self

    def fix(self, *findings: int) -> Self:
        return self.push({self.path: self.scene.fixed(self.scene.findings[n] for n in findings)})

    def push(self, files: Mapping[str, str | None], message: str = "") -> Self:
        self.clock += STEP
        self.files |= files
        self.commits.append(self.repository.commit(self.ref, self.commits[-1], files, self.clock, message))
        if self.number in self.repository.recorded.pulls:
            self.pull.head = self.commits[-1]
        return self

    def close(self) -> Self:
        self.clock += STEP
        self.pull.state, self.pull.closed_at = "closed", self.clock
        return self

    def merge(self) -> Self:
        """By squashing, so that the reviewed commit is no ancestor of the result."""
        self.close()
        files = {path: text for path, text in self.files.items() if text is not None}
        self.pull.merge_commit = self.repository.commit(MAIN, self.repository.refs[MAIN], files, self.clock)
        self.pull.state = "merged"
        return self

    def _comment(self, body: str, author: str | None, **details: Any) -> Comment:
        position = sum(1 + len(thread.replies) for thread in self.pull.threads)
        url = f"{self.pull.url}#discussion_r{self.number * 1000 + position}"
        return Comment(author=author, body=body, url=url, **dict[str, Any](created_at=self.clock) | details)
