"""Finds where the writer says that they did a thing, or will: "I will remove it", but not "this will remove it"."""

from functools import cache
from pathlib import Path

from daydream_assets.annotation.replies.sentences import Clause, word_set

_FILLERS = word_set(
    "and so but oh ok yes sure right thanks sorry 👍 just also now already all both actually anyway then definitely "
    "totally simply quickly finally further slightly happily go went gone ahead"
)
_DID = {"past": "edited", "unlisted past": "maybe_acted"}
_WILL = {"base": "promise"}
_CAN = {"base": "offer"}
_DOING = {"ing": "acting"}
# By the words that lead up to a verb, from its subject or the start of the clause: the cue that each form gives.
_CUES: dict[str, dict[str, str]] = {
    "": _DID | _DOING | {"base": "imperative"},
    "i": {"past": "recounted"},
    **dict.fromkeys(("have", "i have", "we have"), _DID),
    **dict.fromkeys(("i will", "let me"), _WILL | {"unlisted": "maybe_promise"}),
    **dict.fromkeys(("will", "we will", "will try to", "i will try to"), _WILL),
    **dict.fromkeys(("going to", "i am going to", "happy to", "i am happy to"), _WILL),
    **dict.fromkeys(("i can", "we can", "let us", "i should", "we should"), _CAN),
    **dict.fromkeys(("i am", "will be", "i will be", "i will try", "ended up", "i ended up"), _DOING),
}
_LONGEST_FRAME = 20
_PASSIVE = word_set("is are was were be gets get not never already always it automatically properly")


def acts_in(clause: Clause) -> dict[int, str]:
    """The cue that each verb gives, by its position."""
    acts = {}
    frame = "it" if clause[:2] == ("and", "will") else ""  # "It runs at start-up and will create the table"
    for position, word in enumerate(clause):
        if word in _FILLERS:
            continue
        if (cue := _cue_of(word, frame)) and not _describes(clause, position):
            acts[position] = cue
        elif _reports_a_change(clause, position):
            acts[position] = "changed"
        frame = word if word in ("i", "we") else f"{frame} {word}".lstrip()[:_LONGEST_FRAME]
    return acts


def _cue_of(word: str, frame: str) -> str | None:
    if cues := _CUES.get(frame):
        forms = _verb_forms().get(word, ["unlisted past" if word.endswith("ed") else "unlisted"])
        return next((cues[form] for form in forms if form in cues), None)
    return None


def _describes(clause: Clause, position: int) -> bool:
    """As in "Wrapped by the caller" and "Removed rows are kept", but not "Replaced by using a set"."""
    first, second, *_ = (*clause[position + 1 : position + 3], "", "")
    if first in ("by", "when"):
        return not second.endswith(("ing", "_commit_", "_link_"))
    return second in ("is", "are") and first not in ("it", "this", "that", "there", "as", "_code_")


def _reports_a_change(clause: Clause, position: int) -> bool:
    """As in "Null check added" and "All calls have been wrapped", but not "It is removed"."""
    if not clause[position].endswith("ed") or "past" not in _verb_forms().get(clause[position], ()):
        return False
    ends_a_headline = 0 < position == len(clause) - 1 < 4 and not _PASSIVE.intersection(clause)
    return ends_a_headline or clause[position - 2 : position] in (("has", "been"), ("have", "been"))


@cache
def _verb_forms() -> dict[str, list[str]]:
    editing, others = Path(__file__).with_name("verbs.txt").read_text(encoding="utf-8").split("\n\n")
    forms: dict[str, list[str]] = {word: [] for word in _entries(others)}
    for entry in _entries(editing):
        for form, word in _conjugate(*entry.split("/")):
            forms.setdefault(word, []).append(form)
    return forms


def _entries(text: str) -> list[str]:
    return [entry for line in text.splitlines() if not line.startswith("#") for entry in line.split()]


def _conjugate(base: str, *irregular: str) -> list[tuple[str, str]]:
    """Gives both a single and a doubled last letter, which saves a spelling rule."""
    stems = (base.removesuffix("e"), base + base[-1])
    past = irregular or [f"{stem}ed" for stem in (*stems, base.removesuffix("y") + "i")]
    return [("base", base), *(("past", word) for word in past), *(("ing", f"{stem}ing") for stem in stems)]
