"""What a reply must say, and must not say, before the model may give it a side.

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
_FIRST_OBJECTION = frozenset({"<first objects>", "<first unneeded>", "<first wrong>", "<first declining>"})
_FACT = _said("harmless already elsewhere backfires")
_ANSWER = _said("is_used only denies no") | {"is $", "does $"}  # the last two as in "Yes, it does."
_UNSURE_OF_REFUSAL = _said("undecided_abroad housekeeping") | {"<only questions>"}
_UNSURE = _UNSURE_OF_REFUSAL | _said("undecided")
_DOUBT = _UNSURE | {"<some questions>"}
_WAVERING = _said("offer yields proposes partial alarm")
_MAY_BE_A_FIX = _FIX | _said("edited changed acted acting now commit maybe_promise") | {"<first maybe_acted>"}
_NO_STATEMENT = _DOUBT | _WAVERING | _said("later pointer request") | {"<first imperative>"}


def grounds_of(features: Set[str]) -> list[str]:
    """The strongest ground for each side, if there is one."""
    if "<says partial>" in features and features & _REFUSAL:
        return []
    return [ground for ground in (_ground_to_agree(features), _ground_to_dispute(features)) if ground]


def may_be_statement(features: Set[str]) -> bool:
    return not features & (_NO_STATEMENT | _AGREEMENT | _MAY_BE_A_FIX | {"<first assent>"})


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
    if features & _DOUBT:
        return None
    if features & _ASSENT and not features & _FACT:
        if features & (_HINT_OF_ACTION | _said("offer ought thanks")):
            return "<agrees>"
        if "<terse>" in features:  # a longer "Yes, ..." often just answers a question
            return None if features & _ANSWER else "<agrees>"
    return "<may agree>" if features & (_HINT_OF_ACTION | _EDIT) else None


def _acts(features: Set[str]) -> bool:
    if features & _FIX or (features & _EDIT and features & (_ADMISSION | _ASSENT)):
        return True
    # Neither "The caller already checks it. Added a comment." nor "I added it because..." gives in.
    defends = features & (_FACT | _said("is_used housekeeping")) or features >= _said("recounted reason")
    opens = features & {"<first edited>", "<first acted>"} and "<says housekeeping>" not in features
    return bool(opens or (features & _EDIT and not defends))


def _ground_to_dispute(features: Set[str]) -> str | None:
    if features & (_FIX | _said("own_up")) or features >= {"<opening wrong>", "sorry"}:  # "Sorry, wrong import"
        return None
    if features & _AGREEMENT and "<says contrast>" not in features:  # "Agreed, it is never used"
        return None
    if features & _said("edited changed acting") and features & _REMOVAL:  # "We don't need it. Removing."
        return None
    if features & _said("edited changed") and "<says contrast>" in features:  # "Deliberate, but I see. Changed it."
        return None
    if features & _REFUSAL or (features & _FIRST_OBJECTION and _objects(features)):
        return None if features & _UNSURE_OF_REFUSAL else "<refuses>"
    return _ground_to_infer_dispute(features)


def _ground_to_infer_dispute(features: Set[str]) -> str | None:
    """Most disputes only state a fact. So does a reply that describes its fix, or confirms the finding."""
    if features & (_UNSURE | _WAVERING | _said("edited changed now") | {"<opening acted>"}):
        return None
    if "<first assent>" in features and "<says contrast>" not in features:  # "Yes, it is never used"
        return None
    return "<may dispute at length>" if "<long>" in features else "<may dispute>"


def _objects(features: Set[str]) -> bool:
    # "Not needed" can speak of the suggestion, or of the code that it would remove.
    unneeded = "<says unneeded>" in features and not features & (_REMOVAL | _said("now"))
    return unneeded or bool(features & _OBJECTION)
