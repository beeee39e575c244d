"""An annotation in words, as lines that a terminal and a page each lay out in their own way."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from daydream_assets.annotation.reward import DEFAULT_PRIOR, LENGTH_WEIGHT, weighted_credits
from daydream_assets.annotation.values import EVIDENCE, Annotation, FindingOutcome, Judgement, Reward
from daydream_assets.harvest.evidence import DAYDREAM


class Line(NamedTuple):
    text: str
    depth: int = 0
    url: str | None = None


def outcome_lines(annotation: Annotation) -> Iterator[Line]:
    if pull := annotation.rubric.pull_request:
        yield Line(f"Pull request: {pull.repository}#{pull.number} ({annotation.pr_state})", url=pull.url)
    if annotation.rubric.reviewer != DAYDREAM:
        yield Line(f"Reviewer: {annotation.rubric.reviewer}")
    yield Line(f"Automatic outcome: {annotation.label or 'no label'}; {annotation.rubric.reason}")


def finding_lines(finding: FindingOutcome) -> Iterator[Line]:
    yield Line(f"{finding.path}:{finding.line or '-'}  {finding.title or _opening(finding)}", 1)
    yield Line(f"{finding.outcome or 'undecided'}: {EVIDENCE[finding.evidence]}", 2, finding.url)
    if finding.unclear:
        yield Line("whether a later change answered it cannot be told, so the scorecard does not rate it", 2)
    if finding.unknown_reactor:
        yield Line("whoever reacted may be a passer-by, so exports make no example of it", 2)
    if finding.undecided_replies:
        yield Line(f"replies that take no clear side: {finding.undecided_replies}", 2)
    for judgement in (finding.judgement, finding.change_judgement):
        if isinstance(judgement, Judgement):
            yield Line(f"judge: {judgement.model_id}, prompt {judgement.prompt_sha256[:12]}", 2)
    if finding.verdict:
        yield Line(f"verifier: {finding.verdict}", 2)


def reward_lines(annotation: Annotation) -> Iterator[Line]:
    if not (reward := annotation.reward):
        yield Line("No reward: only Daydream's own runs have one")
        return
    yield Line("Reward")
    yield Line(_composite(reward), 1)
    if isinstance(reward.posterior_cost, float):
        penalty = reward.false_positive_penalty
        prior = reward.outcome_prior if isinstance(reward.outcome_prior, float) else DEFAULT_PRIOR
        yield Line(f"penalty = {penalty}, since the review was {annotation.label} (0 is best, 1 is worst)", 1)
        yield Line(
            f"posterior cost = |penalty {penalty} - prior {prior:.4g}| = {reward.posterior_cost:.4g}, "
            f"from {reward.outcome_prior_n} earlier outcome{'s' * (reward.outcome_prior_n != 1)}",
            1,
        )


def _opening(finding: FindingOutcome) -> str:
    """In place of a title, which many reviewers do not write."""
    return textwrap.shorten(finding.body or "", 100, placeholder=" …")


def _composite(reward: Reward) -> str:
    if not reward.format_valid:
        return "composite = 0.0, since the verdicts or a stack's records do not parse"
    if not (credits := weighted_credits(reward.correctness_per_finding or [], reward.grounding)):
        return "no composite, since there are neither verdicts nor a grounding rate"
    terms = " + ".join(f"{weight} × {name} {value:.4g}" for name, (weight, value) in credits.items())
    weights, penalty = sum(weight for weight, _ in credits.values()), reward.length_penalty or 0
    return f"composite = ({terms}) / {weights:g} - {LENGTH_WEIGHT} × length {penalty:.4g} = {reward.composite}"
