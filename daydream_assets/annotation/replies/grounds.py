"""What a reply must say before the model may give it a side.

A linear model adds up weak hints until it is sure, and cannot see that a reply pulls both ways.
"""

from collections.abc import Set


def _said(cues: str) -> frozenset[str]:
    return frozenset(f"<says {cue}>" for cue in cues.split())


_ADMISSION = _said("concede own_up")
_AGREEMENT = _ADMISSION | _said("thumbs_up")
_ASSENT = frozenset({"<opening assent>", "<first praise>"})
_FIX = _said("fix_landed promise agree_abroad")
_EDIT = _said("edited recounted changed") | {"<opening acted>"}
_ACTION = _FIX | _EDIT
_HINT_OF_ACTION = _said("now commit acting acted maybe_promise") | {"<first maybe_acted>", "<first offer>"}
_REMOVAL = frozenset({"remove", "removed", "removing", "delete", "deleted", "drop", "dropped"})
_REFUSAL = _said("reject refuse intended dispute_abroad")
_OBJECTION = _said("objects") | {"<opening wrong>", "<first declining>"}
_FIRST_OBJECTION = frozenset({"<first objects>", "<first unneeded>", "<first wrong>"})
_BRIEF = frozenset({"<terse>", "<short>"})
_FACT = _said("harmless already elsewhere backfires")
_ANSWER = _said("is_used only denies no") | {"is $", "does $"}  # the last two as in "Yes, it does."
_DOUBT = _said("undecided undecided_abroad housekeeping") | {"<some questions>", "<only questions>"}


def grounds_of(features: Set[str]) -> list[str]:
    """The strongest ground for each side, if there is one."""
    return [ground for ground in (_ground_to_agree(features), _ground_to_dispute(features)) if ground]


def _ground_to_agree(features: Set[str]) -> str | None:
    if features & _REFUSAL:  # only as in "You're right, it is not worth it. Removed."
        gives_in = features & _ADMISSION and features & _ACTION and "<says contrast>" not in features
        return "<agrees>" if gives_in else None
    if _acts(features):
        return "<may agree>" if _objects(features) and not features & _ADMISSION else "<agrees>"
    if _objects(features) or "<says housekeeping>" in features:
        return None
    if "<says contrast>" in features:  # "Fair point, but..." is how people refuse politely
        return "<may agree>" if features & (_EDIT | _said("own_up")) else None
    if features & _AGREEMENT:
        return None if features >= {"<says undecided>", "<some questions>"} else "<agrees>"
    if features & (_DOUBT | _FACT):
        return None
    if features & _ASSENT and features & (_HINT_OF_ACTION | _said("offer ought thanks")):
        return "<agrees>"
    if features & _ASSENT and "<terse>" in features:  # a longer "Yes, ..." often just answers a question
        return None if features & _ANSWER else "<agrees>"
    if features & _HINT_OF_ACTION and "<long>" not in features:
        return "<may agree>"
    return None


def _acts(features: Set[str]) -> bool:
    if features & _FIX or (features & _EDIT and features & (_ADMISSION | _ASSENT)):
        return True
    # Neither "The caller already checks it. Added a comment." nor "I added it because..." gives in.
    defends = features & (_FACT | _said("is_used housekeeping")) or features >= _said("recounted reason")
    opens = features & {"<first edited>", "<first acted>"} and "<says housekeeping>" not in features
    return bool(opens or (features & _EDIT and not defends))


def _ground_to_dispute(features: Set[str]) -> str | None:
    if features & _ACTION or features >= {"<opening wrong>", "sorry"}:  # "Sorry, wrong import" owns up
        return None
    if features & (_AGREEMENT | _ASSENT) and "<says contrast>" not in features:
        # "Yes, it is never used" confirms a finding; "Yes, on purpose" does not.
        return "<refuses>" if "<says intended>" in features else None
    if features & _REFUSAL:
        return None if features & _DOUBT and not features & _BRIEF else "<refuses>"
    if features & (_AGREEMENT | _DOUBT | _said("alarm ought")):  # a fact can also confirm the finding
        return None
    # The longer a reply, the likelier that such words are part of an answer or a plan.
    if _objects(features) and (features & _BRIEF or (features & _FIRST_OBJECTION and "<long>" not in features)):
        return "<refuses>"
    return "<may dispute>" if features & _FACT and features & _BRIEF else None


def _objects(features: Set[str]) -> bool:
    # "Not needed" can speak of the suggestion, or of the code that it would remove.
    unneeded = "<says unneeded>" in features and not features & (_REMOVAL | _said("now"))
    return unneeded or bool(features & _OBJECTION)


def is_plain(side: str, features: Set[str]) -> bool:
    return "<agrees>" in features if side == "agree" else bool(features & _REFUSAL)


def may_be_statement(features: Set[str]) -> bool:
    gives_way = _AGREEMENT | _ASSENT | _ACTION | _HINT_OF_ACTION | _said("offer ought thanks alarm")
    return bool(features) and "<terse>" not in features and not features & (gives_way | _DOUBT | {"_link_"})
