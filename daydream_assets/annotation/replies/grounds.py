"""What a reply must say before the model may give it a side.

A linear model adds up weak hints until it is sure, and cannot see that a reply pulls both ways.
"""

from collections.abc import Set


def _said(cues: str) -> frozenset[str]:
    return frozenset(f"<says {cue}>" for cue in cues.split())


_ADMISSION = _said("concede own_up")
_FIX = _said("fix_landed promise agree_abroad")
_ACTION = _FIX | {"<opening acted>"}
_AGREEMENT = _ADMISSION | _said("thumbs_up")
_WEAK_AGREEMENT = _said("now commit") | {"<opening assent>", "<opening acting>"}
_REFUSAL = _said("reject refuse intended dispute_abroad") | {"<opening wrong>", "<opening declining>"}
_FACT = _said("harmless already elsewhere backfires")
_WEAK_FACT = _said("is_used only denies no")
_DOUBT = _said("undecided undecided_abroad housekeeping") | {"<some questions>", "<only questions>"}


def may_agree(features: Set[str]) -> bool:
    contrasts = "<says contrast>" in features
    if features & _REFUSAL:  # only as in "You're right, it is not needed. Removed."
        return bool(features & _ADMISSION and features & _ACTION) and not contrasts
    if features & _FIX or (features & _ACTION and features & _ADMISSION):
        return True
    if features & _ACTION:  # not "The caller already checks it. Added a comment."
        return not features & (_FACT | _said("housekeeping"))
    if contrasts or "<says housekeeping>" in features:
        return False
    if features & _AGREEMENT:
        return True
    return bool(features & _WEAK_AGREEMENT) and not features & (_DOUBT | _FACT | {"<long>"})


def may_dispute(features: Set[str]) -> bool:
    if features & _ACTION:
        return False
    if features & (_AGREEMENT | {"<opening assent>"}) and "<says contrast>" not in features:
        return "<says intended>" in features  # "Yes, it is never used" confirms a finding; "Yes, on purpose" does not
    if features & _REFUSAL:
        return True
    if features & (_AGREEMENT | _DOUBT | _said("alarm")):  # a fact can also confirm the finding
        return False
    # At length, a denial is as often part of an answer or a plan as of a dispute.
    return bool(features & _FACT) or (bool(features & _WEAK_FACT) and "<long>" not in features)
