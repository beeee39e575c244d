"""A second model's word on an answer."""

from collections.abc import Sequence

from daydreamd.common import prompts
from daydreamd.core.records import Answer, Unit, Verdict

UNJUDGED = "critic_unsure"
_FAULTS = ("restates_claim", "obvious", "unsupported", "generic", "not_checkable", "already_known", "unwanted")
VERDICT_SCHEMA = prompts.object_schema(verdict={"type": "string", "enum": ["keep", "kill"]}, reason={"type": "string"})
_VERDICTS_SHOWN = 30


def critic_prompt(unit: Unit, answer: Answer, verdicts: Sequence[Verdict]) -> str:
    if not unit.note_b:
        return prompts.fill("critic_single", note_a=unit.text_a, proposal=answer.proposal)
    earlier = "\n".join(verdict_lines(verdicts)) or "None yet."
    name = "dream_critic" if unit.is_dream else "critic"
    return prompts.fill(name, note_a=unit.text_a, note_b=unit.text_b, proposal=answer.proposal, verdicts=earlier)


def read_verdict(reply: str) -> tuple[bool, str]:
    """Whether to keep the answer, and why. A critic that gives no verdict kills nothing."""
    found = prompts.find_object(reply, "verdict") or {}
    verdict, reason = (str(found.get(key)).strip().lower() for key in ("verdict", "reason"))
    if verdict == "kill":
        return False, reason if reason in _FAULTS else "generic"
    return True, "ok" if verdict == "keep" else UNJUDGED


def verdict_lines(verdicts: Sequence[Verdict]) -> list[str]:
    """The latest, as a model is shown them."""
    return [f"- {' and '.join(verdict.ticks)}: {verdict.connection}" for verdict in verdicts[-_VERDICTS_SHOWN:]]
