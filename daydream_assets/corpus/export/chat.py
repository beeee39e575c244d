"""An ATIF trajectory as chat messages."""

from collections.abc import Iterator

from daydream_assets.archive.formats import Step, Trajectory, text_of
from daydream_assets.corpus.export.rows import Json


def with_embedded(name: str, trajectory: Trajectory) -> Iterator[tuple[str, Trajectory]]:
    yield name, trajectory
    for position, embedded in enumerate(trajectory.subagent_trajectories or ()):
        yield from with_embedded(f"{name}#{position}", embedded)


def messages(trajectory: Trajectory) -> list[Json]:
    """Empty if the agent says nothing. ATIF forbids training on copied steps, and on those that no model made."""
    steps = (s for s in trajectory.steps if not s.is_copied_context and (s.source != "agent" or s.llm_call_count != 0))
    chat = [message for step in steps for message in _messages(step)]
    return chat if any(message["role"] == "assistant" for message in chat) else []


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
