"""An ATIF trajectory as chat messages, in an order that chat templates take."""

from collections.abc import Iterator
from itertools import takewhile

from daydream_assets.archive.formats import Step, Trajectory, text_of
from daydream_assets.corpus.export.answers import FORM
from daydream_assets.corpus.export.rows import Json

OPENING = "Review the change in this repository."
CLOSING = f"Finish with your review. {FORM}"
AFTER_THE_REVIEW = ("fix", "test")  # Daydream's phases


def with_embedded(name: str, trajectory: Trajectory) -> Iterator[tuple[str, Trajectory]]:
    yield name, trajectory
    for position, embedded in enumerate(trajectory.subagent_trajectories or ()):
        yield from with_embedded(f"{name}#{position}", embedded)


def looked_at(trajectory: Trajectory, path: str | None) -> bool:
    calls = (call for step in trajectory.steps for call in step.tool_calls or ())
    return bool(path) and any(str(path) in str(call.arguments) for call in calls)


def messages(trajectory: Trajectory) -> list[Json]:
    """Empty if the agent says nothing. ATIF forbids training on copied steps, and on those that no model made."""
    reviewing = takewhile(lambda step: step.phase not in AFTER_THE_REVIEW, trajectory.steps)
    steps = (s for s in reviewing if not s.is_copied_context and (s.source != "agent" or s.llm_call_count != 0))
    chat: list[Json] = []
    for message in (each for step in steps for each in _messages(step)):
        _append(chat, message)
    return chat if any(message["role"] == "assistant" for message in chat) else []


def ending_on(chat: list[Json], review: str) -> list[Json]:
    """Templates drop the reasoning before the last user turn, so one is added only where the agent had finished."""
    if chat[-1]["role"] == "tool":
        asked = next(message for message in reversed(chat) if message["role"] == "user")
        asked["content"] += f"\n\n{CLOSING}"
    else:
        _append(chat, {"role": "user", "content": CLOSING})
    return [*chat, {"role": "assistant", "content": review}]


def _append(chat: list[Json], message: Json) -> None:
    """A system turn may only open the chat, a user speaks before the agent, and nobody has two turns in a row."""
    last, role = chat[-1]["role"] if chat else "system", message["role"]
    if role == "system" and last != "system":
        message["role"] = role = "user"
    if role == "assistant" and last == "system":
        chat.append({"role": "user", "content": OPENING})
    if chat and role == last != "tool" and "tool_calls" not in chat[-1]:
        earlier = chat.pop()
        for key in ("content", "reasoning_content"):
            if earlier.get(key):
                message[key] = "\n\n".join(filter(None, (earlier[key], message.get(key))))
    chat.append(message)


def _messages(step: Step) -> Iterator[Json]:
    text, calls = text_of(step.message), step.tool_calls or []
    if step.source == "agent" and (text.strip() or calls or step.reasoning_content):
        yield _assistant(step, text)
    elif step.source in ("system", "user") and text.strip():
        yield {"role": step.source, "content": text}
    results = (step.observation.results if step.observation else None) or []
    names = {call.tool_call_id: call.function_name for call in calls}
    for position, result in enumerate(results):
        call_id = result.source_call_id or (calls[position].tool_call_id if len(calls) == len(results) else None)
        if call_id in names:
            yield {"role": "tool", "name": names[call_id], "tool_call_id": call_id, "content": text_of(result.content)}
        elif content := text_of(result.content).strip():
            yield {"role": "user", "content": content}


def _assistant(step: Step, text: str) -> Json:
    calls = [
        {
            "id": c.tool_call_id,
            "type": "function",
            "function": {"name": c.function_name, "arguments": c.arguments or {}},
        }
        for c in step.tool_calls or ()
    ]
    extras = {"reasoning_content": step.reasoning_content, "tool_calls": calls}
    return {"role": "assistant", "content": text} | {key: value for key, value in extras.items() if value}
