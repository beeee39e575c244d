import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from daydream_assets.cli.common import AsJson, Where
from daydream_assets.options import ArchiveOptions
from daydreamd.common.terminal import show

if TYPE_CHECKING:
    from daydream_assets.annotation.values import Annotation, Reward
    from daydream_assets.corpus.selection.explanation import Explanation
    from daydream_assets.harvest.evidence import Thread


def explain(prefix: str, /, *, where: Where = None, as_json: AsJson = False) -> None:
    """Show how one run got its outcome and reward, and why it is in or out of the default corpus.

    Args:
        prefix: A session id, or the start of exactly one.
    """
    import msgspec

    from daydream_assets.archive import Archive
    from daydream_assets.corpus.selection import explanation

    archive = Archive(where or ArchiveOptions())
    found = explanation.explain(archive, archive.find(prefix))
    show(json.dumps(msgspec.to_builtins(found)) if as_json else "\n".join(_lines(found)))


def finding_lines(annotation: "Annotation", threads: "Mapping[str, Thread] | None" = None) -> Iterator[str]:
    from daydream_assets.annotation.values import EVIDENCE, Judgement

    if pull := annotation.rubric.pull_request:
        yield f"Pull request: {pull.url} ({annotation.pr_state})"
    yield f"Automatic outcome: {annotation.label or 'no label'}; {annotation.rubric.reason}"
    for finding in annotation.rubric.findings:
        yield f"\n  {finding.path}:{finding.line or '-'}  {finding.title}"
        yield f"    {finding.outcome or 'undecided'}: {EVIDENCE[finding.evidence]}  {finding.url or ''}".rstrip()
        if finding.undecided_replies:
            yield f"    replies that take no clear side: {finding.undecided_replies}"
        if isinstance(finding.judgement, Judgement):
            yield f"    judge: {finding.judgement.model_id}, prompt {finding.judgement.prompt_sha256[:12]}"
        if finding.verdict:
            yield f"    verifier: {finding.verdict}"
        if thread := (threads or {}).get(finding.url or ""):
            said = [thread.text, *(f"{reply.author or 'ghost'}: {reply.body}" for reply in thread.replies)]
            yield from (textwrap.indent(text, "    | ") for text in said)


def _lines(found: "Explanation") -> Iterator[str]:
    yield f"Run {found.session_id} in {found.repository or 'no known repository'}"
    yield f"Label: {found.label or 'none'}" + (f", decided by {found.decided_by}" if found.decided_by else "")
    if found.annotation:
        yield from finding_lines(found.annotation)
        yield "\nReward"
        yield from (f"  {line}" for line in _arithmetic(found.annotation.reward))
    yield "\nHistory" if found.history else "\nHistory: none"
    for row in found.history:
        yield f"  {row.observed_at}  {row.label or 'no label':9}  by {row.labeler_version}, valid from {row.valid_at}"
    yield f"\n{'In' if found.in_default_corpus else 'Out of'} the default corpus: {found.why}."


def _arithmetic(reward: "Reward") -> Iterator[str]:
    from daydream_assets.annotation.reward import DEFAULT_PRIOR, LENGTH_WEIGHT, weighted_credits

    credits = weighted_credits(reward.correctness_per_finding or [], reward.grounding)
    terms = " + ".join(f"{weight} × {name} {value:.4g}" for name, (weight, value) in credits.items())
    weights, penalty = sum(weight for weight, _ in credits.values()), reward.length_penalty or 0
    if not reward.format_valid:
        yield "composite = 0.0, since the verdicts or a stack's records do not parse"
    elif credits:
        yield f"composite = ({terms}) / {weights:g} - {LENGTH_WEIGHT} × length {penalty:.4g} = {reward.composite}"
    else:
        yield "no composite, since there are neither verdicts nor a grounding rate"
    if isinstance(reward.posterior_cost, float):
        prior = reward.outcome_prior if isinstance(reward.outcome_prior, float) else DEFAULT_PRIOR
        yield (
            f"posterior cost = |outcome {reward.false_positive_penalty} - prior {prior:.4g}| "
            f"= {reward.posterior_cost:.4g}, from {reward.outcome_prior_n} earlier outcomes"
        )
