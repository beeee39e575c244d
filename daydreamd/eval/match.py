"""A judge's word on whether an answer is the planted connection."""

from pydantic import BaseModel

from daydreamd.common import prompts
from daydreamd.core.calls import Calls
from daydreamd.core.records import Usage
from daydreamd.eval.gold import Bridge


class Match(BaseModel):
    """`match` is None when no vote could be read, which is not a miss."""

    unit_id: str
    match: bool | None
    detail: str = ""
    usage: list[Usage] = []


def match_prompts(bridge: Bridge, answer: str, votes: int) -> list[str]:
    """Each is numbered, or the saved answer to the first would stand for them all."""
    planted = f"Connection: {bridge.gold_connection}\nCheck: {bridge.gold_implication}"
    return [prompts.fill("match_gold", planted=planted, answer=answer, vote=str(vote + 1)) for vote in range(votes)]


def judge(calls: Calls, unit_id: str, ballots: list[str], model: str) -> Match:
    """A tie is no match."""
    replies = [calls.ask(unit_id, "match_gold", model, prompt) for prompt in ballots]
    found = [prompts.find_object(reply.text, "match") or {} for reply in replies]
    votes = [vote for each in found if (vote := str(each.get("match")).lower()) in ("true", "false")]
    return Match(
        unit_id=unit_id,
        match=votes.count("true") > votes.count("false") if votes else None,
        detail=" | ".join(str(each["reason"]) for each in found if "reason" in each),
        usage=[usage for reply in replies for usage in reply.usage],
    )
