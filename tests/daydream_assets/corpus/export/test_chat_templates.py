"""Every format, through the chat templates that trainers render it with."""

import json
from pathlib import Path

import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment

from daydream_assets.corpus.export.answers import read_answer
from daydream_assets.corpus.options import FORMATS
from daydream_assets.demo.scenes import scenes
from daydream_assets.demo.stories import answered
from tests.support.exports import export

# As strict as Qwen's about system and user turns and a tool's arguments, and as Gemma's about taking turns.
STRICT = """
{%- if not messages | selectattr("role", "eq", "user") | list %}{{ raise_exception("no user turn") }}{% endif %}
{%- for turn in messages %}
  {%- set before = "" if loop.first else loop.previtem.role %}
  {%- if turn.role == "system" and before %}{{ raise_exception("a system turn is not first") }}{% endif %}
  {%- if turn.role == before != "tool" %}{{ raise_exception("two turns in a row") }}{% endif %}
  {{- "<" + turn.role + ">" + turn.content }}
  {%- for call in turn.tool_calls or [] %}{{ call.function.arguments | items | list }}{% endfor %}
{%- endfor %}
"""


def step(source, message, phase="review", **more):
    return {"source": source, "message": message, "extra": {"daydream_phase": phase}, **more}


def reading(path):
    call = {"tool_call_id": "1", "function_name": "Read", "arguments": {"file_path": path}}
    return step("agent", "", tool_calls=[call], observation={"results": [{"content": "code"}]})


@pytest.fixture
def rows(team, world):
    answered(world.review(scene=scenes()[1]), True, False).merge()
    review = answered(world.review(scene=scenes()[0]), True).merge()
    team.harvest()
    read, said, asked = reading(review.path), step("agent", "Done."), step("user", "Look.")
    subagents = [
        [read],
        [step("system", "Be brief."), step("system", "Be kind."), said, read, step("system", "Time is short."), said],
        [asked, asked, read, asked],
        [asked, reading("other.py")],
        [step("user", "Fix it.", "fix"), read],
    ]

    def rewrite(trajectory):
        trajectory["steps"] += [step("user", "Commit.", "fix"), step("agent", "Pushed.", "fix")]
        trajectory["subagent_trajectories"] = [{"steps": steps} for steps in subagents]

    team.edit(review, "trajectory.json", rewrite)
    return export(team, "--split-by", "time", "--test-from", "2100-01-01")


def conversations(rows):
    for row in (row for name in FORMATS if name != "findings" for row in rows[name]):
        endings = [row[key] for key in ("completion", "chosen", "rejected") if key in row] or [[]]
        yield from ((row.get("messages") or row["prompt"] + ending, row.get("tools")) for ending in endings)


def check_rendering(template, rows):
    assert rows.keys() == set(FORMATS)
    compiled = ImmutableSandboxedEnvironment().from_string(template, {"raise_exception": pytest.fail})
    for messages, tools in conversations(rows):
        assert messages[-1]["content"].strip() in compiled.render(messages=messages, tools=tools)


def test_a_strict_template_takes_every_format(rows):
    check_rendering(STRICT, rows)


@pytest.mark.external
def test_a_real_template_takes_every_format(rows):
    from huggingface_hub import hf_hub_download

    config = Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer_config.json"))
    check_rendering(json.loads(config.read_bytes())["chat_template"], rows)


def test_an_agent_row_ends_on_the_review_of_what_it_looked_at(rows):
    assert [row["trajectory"].removeprefix("trajectory.json") for row in rows["agent"]] == ["", "#0", "#1", "#2"]
    for row in rows["agent"]:
        last = row["messages"][-1]
        assert (last["role"], read_answer(last["content"])[0].title) == ("assistant", scenes()[0].findings[0].title)
        assert "Pushed." not in json.dumps(row)
