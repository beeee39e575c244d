"""A verdict in the first sentence settles a reply, whatever words the explanation after it uses."""

from daydream_assets.annotation.replies.cues import Cue
from daydream_assets.annotation.replies.model import Side
from daydream_assets.annotation.replies.sentences import word_set

_FIXES = word_set("fix_landed acted")
_REFUSALS = word_set("reject intended refuse")
_GIVES_WAY = _FIXES | word_set("own_up promise changed edited recounted yields")
_UNSETTLES = word_set("undecided housekeeping partial")


def opening_side(cues: list[Cue]) -> Side | None:
    stated = [cue for cue in cues if cue.use in ("opening", "inside")]
    at_first = {cue.name for cue in stated if not cue.sentence}
    anywhere = {cue.name for cue in stated}
    if at_first & _UNSETTLES or ("partial" in anywhere and anywhere & _REFUSALS and anywhere & _GIVES_WAY):
        return None
    if at_first & _REFUSALS:
        return None if _relents(stated, at_first, anywhere) else "dispute"
    return "agree" if any(_claims_fix(cue) for cue in stated if not cue.sentence) else None


def _relents(stated: list[Cue], at_first: set[str], anywhere: set[str]) -> bool:
    """As in "That was deliberate, but I see why it confuses. Changed it.", not "False positive. Added a comment."."""
    concedes_first = next(cue.name for cue in stated if cue.name in _REFUSALS or cue.name == "concede") == "concede"
    gives_way = anywhere if "contrast" in at_first else at_first | (anywhere & {"promise"})
    return concedes_first or bool(gives_way & _GIVES_WAY) or any(map(_claims_fix, stated))


def _claims_fix(cue: Cue) -> bool:
    return cue.name in _FIXES and cue.use == "opening"
