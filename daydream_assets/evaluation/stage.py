"""The evaluation stage: get an answer for each diff of a split, match its findings, and keep the results."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from daydream_assets.corpus import matching
from daydream_assets.errors import DaydreamError, by_cause
from daydream_assets.evaluation.figures import Comparison, Figure, bare_counts, compare, figures, recall_bounds
from daydream_assets.evaluation.inputs import Diff, Split, read_answers, read_split
from daydream_assets.evaluation.matches import Matcher, closest, match_answer
from daydream_assets.evaluation.models import MatchJudge, ModelReviewer
from daydream_assets.evaluation.options import EvaluateOptions
from daydream_assets.evaluation.results import FORMAT, Results, ScoredDiff, read_results
from daydream_assets.options import absolute
from daydreamd.backends import Budget
from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import digest, write_text
from daydreamd.common.threads import concurrently

LOCAL_MATCHER = f"local (version {matching.VERSION})"


class Evaluation(NamedTuple):
    path: Path
    results: Results
    figures: dict[str, Figure]
    comparison: Comparison | None
    recall_bounds: tuple[float, float] | None
    budget: Budget

    def summary(self) -> dict[str, Any]:
        run = {name: getattr(self.results, name) for name in ("reviewer", "matcher", "split", "export_sha256")}
        counts = {"scored": len(self.results.rows), "not_scored": self.results.not_scored}
        costs = {"cost_usd": round(self.budget.spent_usd, 6), "unpriced_calls": self.budget.unpriced_calls}
        measured = msgspec.to_builtins(self.figures | {"recall_bounds": self.recall_bounds, "against": self.comparison})
        return {"out": str(self.path), **run, **counts, **costs, **measured}


class AnswersFile:
    def __init__(self, path: Path, name: str | None, split: Split) -> None:
        self.name, self._path, self._answers = name or path.stem, path, read_answers(path, split)

    def answer(self, diff: Diff) -> str:
        if diff.id not in self._answers:
            raise DaydreamError(f"no answer in {self._path.name}")
        return self._answers[diff.id]


def evaluate(export: Path, options: EvaluateOptions, progress: Progress = unreported) -> Evaluation:
    """Whatever can be refused is refused before the first call."""
    split, budget = read_split(export, options.split), Budget(options.budget_usd, options.unpriced_calls)
    reviewer = _reviewer(options, split, budget)
    judge = MatchJudge(options.judge, options.judge_model, budget) if options.judge else None
    results = Results(FORMAT, reviewer.name, judge.name if judge else LOCAL_MATCHER, split.name, split.sha256, {}, [])
    earlier = _comparable(absolute(options.against), results) if options.against else None
    _refuse_to_replace(options)
    outcomes = concurrently(
        "Evaluating",
        lambda diff: _score(diff, reviewer.answer, judge or closest),
        split.diffs,
        options.concurrency,
        progress,
    )
    results.rows = [each for each in outcomes if isinstance(each, ScoredDiff)]
    results.not_scored = {diff.id: why for diff, why in zip(split.diffs, outcomes, strict=True) if isinstance(why, str)}
    path = _keep(results, export, options.out)
    bounds = recall_bounds(results.rows, sum(len(diff.accepted_findings) for diff in split.diffs))
    if results.too_few_scored:
        return Evaluation(path, results, bare_counts(results.rows), None, bounds, budget)
    comparison = compare(earlier, results) if earlier else None
    return Evaluation(path, results, figures(results.rows), comparison, bounds, budget)


def _reviewer(options: EvaluateOptions, split: Split, budget: Budget) -> ModelReviewer | AnswersFile:
    if options.backend:
        return ModelReviewer(options.backend, options.model, budget)
    if options.answers:
        return AnswersFile(absolute(options.answers), options.model, split)
    raise DaydreamError("Name the reviewer to score: a model with --backend, or a file with --answers.")


def _score(diff: Diff, answer_to: Callable[[Diff], str], matcher: Matcher) -> ScoredDiff | str:
    """Or why not. A call that failed says nothing about the reviewer, so its row is left out."""
    accepted, rejected = diff.accepted_findings, diff.rejected_findings
    try:
        answer = answer_to(diff).encode(errors="replace").decode()
        matches = match_answer(answer, accepted, rejected, matcher)
    except DaydreamError as error:
        return str(error)
    return ScoredDiff(diff.id, diff.change, len(accepted), len(rejected), answer, matches)


def _comparable(path: Path, ours: Results) -> Results:
    theirs = read_results(path)
    if theirs.export_sha256 != ours.export_sha256:
        measured_on = (f"{each.split} split, hash {each.export_sha256[:12]}" for each in (theirs, ours))
        raise DaydreamError(
            f"{path} was measured on other rows ({' against '.join(measured_on)}). "
            "Evaluate both reviewers on the same split of the same export."
        )
    if theirs.too_few_scored:
        raise DaydreamError(f"{path} scored under half of its diffs, which is too few to compare with.")
    if theirs.matcher != ours.matcher:
        raise DaydreamError(
            f"{path} was matched by {theirs.matcher}, and this run would be by {ours.matcher}. "
            "Evaluate both reviewers with the same --judge and the same release."
        )
    return theirs


def _refuse_to_replace(options: EvaluateOptions) -> None:
    if not options.out or not (out := absolute(options.out)).exists():
        return
    if options.against and out == absolute(options.against):
        raise DaydreamError(f"--out would replace {out}, which this run is compared with; name another file.")
    try:
        read_results(out)
    except (DaydreamError, IsADirectoryError):
        raise DaydreamError(f"{out} is not an evaluation's results and would be replaced; name another file.") from None


def _keep(results: Results, export: Path, out: str | None) -> Path:
    """The default name ends in a hash of the content, so that no run replaces a different one."""
    if not results.rows:
        raise DaydreamError("\n".join(["No diff was scored, so nothing was written.", *by_cause(results.not_scored)]))
    text, reviewer = results.text(), re.sub(r"[^\w.]+", "-", results.reviewer)[-48:]
    default = export.parent / "evaluations" / f"{results.split}-{reviewer}-{digest(text)[:8]}.json"
    write_text(path := absolute(out) if out else default, text)
    return path
