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
_WEAK_AGREEMENT = _said("now commit") | {"<opening acting>"}
_REFUSAL = _said("reject refuse intended dispute_abroad") | {"<opening wrong>", "<first declining>"}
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
        return not ("<says undecided>" in features and "<some questions>" in features)
    if "<opening assent>" in features and "<terse>" in features:  # a longer "Yes, ..." often just answers a question
        return not features & (_DOUBT | _FACT | _WEAK_FACT)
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
    return bool(features & _disputing_facts(features))


def _disputing_facts(features: Set[str]) -> frozenset[str]:
    """The longer a reply, the likelier that a fact in it is part of an answer or a plan."""
    if "<long>" in features:
        return _said("already elsewhere")
    return _FACT if "<medium>" in features else _FACT | _WEAK_FACT
