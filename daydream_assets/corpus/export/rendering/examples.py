"""Findings as examples: which are worth imitating, which avoiding, and how an answer words them."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from daydream_assets.annotation.values import Annotation, FindingOutcome
from daydream_assets.archive import Run, RunFolder
from daydream_assets.archive.findings import Place, place
from daydream_assets.archive.folder import DIFF
from daydream_assets.corpus.export.rows import Remark
from daydream_assets.corpus.matching import same_problem
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.labeling.examples import Kind, kind_of
from daydream_assets.labeling.standing import Standing
from daydream_assets.privacy import Scrubber
from daydream_assets.reviewers import without_rating

_FIRST_SENTENCE = re.compile(
    r"(?![`~]{3}|[>|]|[-*] )((?:`[^`\n]*+`|[^`\n]){1,300}?"
    r"(?:(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.?!](?=\s)|$))(.*)",
    re.DOTALL | re.MULTILINE,
)


class Example(NamedTuple):
    session_id: str
    finding: FindingOutcome
    remark: Remark
    suggestion: str | None
    kind: Kind | None


class Session:
    """A run or a mined review, with what was known of it."""

    def __init__(self, selection: Selection, run: Run, standing: Standing) -> None:
        self.run, self.standing, self.folder = run, standing, selection.snapshot.archive.folder(run)
        self.diff, self.origin = diff_of(self.folder), _origin(selection, run)
        self.annotation = Annotation.from_row(standing.outcome) if standing.outcome else None
        self.persons_label = standing.person.label if standing.person else None

    @property
    def title(self) -> str:
        pull = self.annotation.rubric.pull_request if self.annotation else None
        return " ".join(pull.title.split()) if pull else ""

    def examples(self, scrubber: Scrubber, evidence: Collection[str]) -> list[Example]:
        """`evidence` has the kinds to keep, or none for all."""
        listed = self.annotation.rubric.findings if self.annotation else []
        findings = [each for each in listed if not evidence or each.evidence in evidence]
        texts = scrubber.json([[each.path, each.title, self._body(each), each.suggestion or None] for each in findings])
        return [
            Example(self.run.session_id, each, Remark(path, each.line, title, body), suggestion, self._kind(each))
            for each, (path, title, body, suggestion) in zip(findings, texts, strict=True)
        ]

    def _kind(self, finding: FindingOutcome) -> Kind | None:
        return kind_of(finding, self.persons_label)

    def _body(self, finding: FindingOutcome) -> str:
        if isinstance(finding.body, str):
            return without_rating(finding.body)
        posted = finding.fingerprint and self._body_by_fingerprint.get(finding.fingerprint)
        return without_rating(posted or self._body_by_place.get(place(finding.path, finding.title), ""))

    @cached_property
    def _body_by_fingerprint(self) -> dict[str | None, str | None]:
        return {each.fingerprint: each.body for each in self.folder.posted_findings()}

    @cached_property
    def _body_by_place(self) -> dict[Place, str]:
        return {each.place: each.body for each in self.folder.findings()}


def diff_of(folder: RunFolder) -> str:
    return folder.text(DIFF) if folder.has(DIFF) else ""


def _origin(selection: Selection, run: Run) -> dict[str, Any]:
    pull = selection.snapshot.linked_pull(run)
    return {
        "session_id": run.session_id,
        "repository": pull[0] if pull else run.repo_slug,
        "licence": selection.snapshot.clearance(run).licence,
        "pull_request": pull[1] if pull else None,
        "stack": selection.stacks[run.session_id],
    }


def for_training(examples: Iterable[Example]) -> list[Example]:
    """Each problem once, and as a positive if anyone's finding of it was accepted."""
    worded = (each._replace(remark=_worded(each)) for each in examples if each.kind)
    kept: list[Example] = []
    for example in sorted(worded, key=lambda each: (each.kind != "positive", not each.finding.title)):
        if (example.remark.title or example.remark.body) and not any(_repeats(example, each) for each in kept):
            kept.append(example)
    return kept


def _repeats(a: Example, b: Example) -> bool:
    """One review that says the same of two lines has found two problems."""
    return (a.session_id != b.session_id or a.remark.line == b.remark.line) and same_problem(a.remark, b.remark)


def _worded(example: Example) -> Remark:
    """Many reviewers write no title, and some let a suggestion speak for them."""
    remark = example.remark
    title, body = " ".join(remark.title.split()), remark.body.strip()
    if example.suggestion and (body.endswith(":") or not (title or body)):
        body = f"{body or 'Change it to:'}\n```\n{example.suggestion.rstrip()}\n```"
    if not title and (opening := _FIRST_SENTENCE.match(body)):
        title, body = " ".join(opening[1].split()), opening[2].strip()
    return Remark(remark.path, remark.line, title, body)
