from collections.abc import Sequence
from statistics import fmean
from typing import Any

import msgspec

from daydream_assets.annotation.values import Label, Reward

REWARD_VERSION = "2026.05.28-2"
CREDIT = {"consistent": 1.0, "uncertain": 0.5, "contradicts": 0.0}
CORRECTNESS_WEIGHT, GROUNDING_WEIGHT, LENGTH_WEIGHT = 0.6, 0.4, 0.2
FREE_CHARACTERS, MOST_CHARACTERS = 2_000, 10_000
PENALTY: dict[Label, float] = {"accepted": 0.0, "contested": 0.5, "rejected": 1.0}
FEWEST_PRIORS, DEFAULT_PRIOR = 10, 0.5
OUTCOME_KEYS = ("false_positive_penalty", "posterior_cost", "outcome_prior", "outcome_prior_n")


def intrinsic_reward(
    verdicts: Sequence[str], grounding: float | None, characters: int | None, *, format_valid: bool
) -> Reward:
    credits = [CREDIT[word] for word in verdicts if word in CREDIT]
    penalty = (
        None if characters is None else _clip((characters - FREE_CHARACTERS) / (MOST_CHARACTERS - FREE_CHARACTERS))
    )
    return Reward(
        correctness_per_finding=credits or None,
        grounding=grounding,
        format_valid=format_valid,
        length_penalty=penalty,
        composite=_composite(weighted_credits(credits, grounding), penalty) if format_valid else 0.0,
        axes_present={"correctness": bool(credits), "grounding": grounding is not None, "length": penalty is not None},
        reward_version=REWARD_VERSION,
    )


def weighted_credits(credits: Sequence[float], grounding: float | None) -> dict[str, tuple[float, float]]:
    """The weight and value of each signal that is there."""
    correctness = {"correctness": (CORRECTNESS_WEIGHT, fmean(credits))} if credits else {}
    return correctness | ({"grounding": (GROUNDING_WEIGHT, grounding)} if grounding is not None else {})


def with_outcome(reward: Reward, label: Label, prior_total: float, prior_count: int) -> Reward:
    prior = prior_total / prior_count if prior_count >= FEWEST_PRIORS else None
    return msgspec.structs.replace(
        reward,
        false_positive_penalty=PENALTY[label],
        posterior_cost=abs(PENALTY[label] - (DEFAULT_PRIOR if prior is None else prior)),
        outcome_prior=prior,
        outcome_prior_n=prior_count,
        axes_present=reward.axes_present | {"false_positive": True},
    )


def without_outcome(reward: dict[str, Any]) -> dict[str, Any]:
    """Takes loose JSON, since the reward may be another tool's."""
    axes = {axis: present for axis, present in (reward.get("axes_present") or {}).items() if axis != "false_positive"}
    return {key: value for key, value in reward.items() if key not in OUTCOME_KEYS} | {"axes_present": axes}


def _composite(credits: dict[str, tuple[float, float]], penalty: float | None) -> float | None:
    if not credits:
        return None
    weights, values = zip(*credits.values(), strict=True)
    return round(_clip(fmean(values, weights) - LENGTH_WEIGHT * (penalty or 0)), 4)


def _clip(value: float) -> float:
    return min(1.0, max(0.0, value))
