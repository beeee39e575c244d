import asyncio
import os
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from daydreamd.core.options import Dream
from daydreamd.mcp.server import build_server
from tests.support.mornings import connection, make_private, mark
from tests.support.providers import canned
from tests.support.vaults import Writer, write

USUAL = {"backend": "openrouter", "pairing": "local", "model": "m", "concurrency": 1}


class Assistant:
    def __init__(self, usual=USUAL, **options):
        self.server = build_server(Dream(**usual, **options))

    def at_once(self, *calls):
        async def call():
            async with Client(self.server) as client:
                return await asyncio.gather(*(client.call_tool(*each) for each in calls))

        return [each.content[0].text if each.is_error else each.structured_content for each in asyncio.run(call())]

    def __call__(self, tool, **arguments):
        """The result, or the text of the error."""
        return self.at_once((tool, arguments))[0]


def test_over_stdio_it_dreams_and_takes_no_path_backend_or_budget(vault, tmp_path, caplog):
    async def session():
        arguments = ["-m", "daydreamd", "mcp", str(vault), "--backend", "fake"]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            aimed = {"note": "note0", "path": "/", "out": "elsewhere.md", "backend": "ollama"}
            return (await client.list_tools()).tools, await client.call_tool("dream", aimed)

    tools, dreamt = asyncio.run(session())
    assert {tool.name for tool in tools} == {"dream", "read_morning", "record_verdict", "search_dreams", "status"}
    assert not {"path", "out", "backend", "budget_usd"} & {
        key for tool in tools for key in tool.input_schema["properties"]
    }
    assert {"subject0/note0.md" in each["notes"] for each in dreamt.structured_content["dreams"]} == {True}
    assert not list(tmp_path.glob("*.md"))
    assert not [record for record in caplog.records if record.levelname == "ERROR"]  # as for a line that is no message


def test_a_night_reports_its_progress_and_only_upwards(vault, model):
    async def hear(step, total, message):
        heard.append((step, message))

    async def call():
        async with Client(Assistant(path=vault).server) as client:
            await client.call_tool("dream", {"pairs": 2}, progress_callback=hear)

    heard = []
    asyncio.run(call())
    steps, messages = zip(*heard, strict=True)
    assert messages[-3:] == ("Dreaming: 0 of 2", "Dreaming: 1 of 2", "Dreaming: 2 of 2")
    assert list(steps) == sorted(set(steps))


def test_a_night_is_finished_when_its_client_stops_waiting(vault, model):
    async def hear(step, total, message):
        if message.startswith("Dreaming"):
            started.set()

    async def give_up():
        async with Client(Assistant(path=vault).server, mode="legacy") as client:  # it sends a cancellation
            night = asyncio.create_task(client.call_tool("dream", {"pairs": 3}, progress_callback=hear))
            await started.wait()
            night.cancel()
            await asyncio.wait([night])
            await client.call_tool("status")
            cancelled.set()
            async with asyncio.timeout(20):
                while (morning := await client.call_tool("read_morning")).is_error:
                    await asyncio.sleep(0.05)
            return morning.structured_content

    started, cancelled = asyncio.Event(), threading.Event()
    model.generate = lambda prompt: cancelled.wait(30) and canned(prompt)
    assert asyncio.run(give_up())["dreams"]
    assert len(model.asked) == 3


def test_one_budget_covers_every_call_even_at_once(vault, model):
    assistant = Assistant(path=vault, budget_usd=0.05)
    assistant.at_once(*[("dream", {"pairs": 2})] * 3)
    assert "budget is spent" in assistant("dream")
    assert (len(model.requests), assistant("status")["budget_left_usd"]) == (5, 0)


def test_a_night_that_fails_is_paid_from_it_too(vault, model):
    model.criticise = lambda prompt: (401, {})
    assistant = Assistant(path=vault, budget_usd=1)
    assert "No pair got an answer" in assistant("dream")
    assert assistant("status")["budget_left_usd"] == 0.99


def test_calls_at_an_unknown_price_are_capped_for_its_whole_life(vault, model):
    model.generate = model.criticise = lambda prompt: (200, {"choices": [{"message": {"content": canned(prompt)}}]})
    assistant = Assistant(path=vault, unpriced_calls=3)
    *_, last = [assistant("dream", pairs=1) for _ in range(3)]
    assert (len(model.requests), "budget is spent" in last) == (3, True)


def test_a_note_outside_or_withheld_is_as_good_as_none(vault, model, tmp_path):
    write(tmp_path, {"outside.md": Writer(4).note(0)})
    (vault / "link.md").symlink_to(tmp_path / "outside.md")
    make_private(vault / "subject0/note0.md")
    assistant = Assistant(path=vault, exclude=["subject1"])
    notes = [
        "../outside.md",
        str(tmp_path / "outside.md"),
        "link.md",
        "subject0/note0.md",
        "subject1/note1.md",
        "no.md",
    ]
    (answer,) = {assistant("dream", note=note).replace(note, "NOTE") for note in notes}
    assert ("NOTE is not one of the notes" in answer, model.requests) == (True, [])


@pytest.mark.parametrize("how", ["marked", "excluded by a later night"])
def test_a_dream_is_withheld_as_soon_as_its_note_is(night, vault, dream, how):
    mark(2, "KEEP", "Ask Ines. %% an aside %%")
    assistant = Assistant(path=vault)
    first, second, _ = assistant("read_morning")["dreams"]
    assert (first["connection"], first["why"], second["remarks"]) == (connection(night[0]), None, ["Ask Ines."])
    make_private(vault / first["notes"][0]) if how == "marked" else dream("--exclude", first["notes"][0])
    seen = str([assistant(tool) for tool in ("read_morning", "search_dreams", "status")])
    assert connection(night[2]) in seen
    assert not any(hidden in seen for hidden in (first["connection"], first["notes"][0], "aside"))
    assert [assistant("search_dreams", words=word)["matches"] for word in ("Ines", "aside")] == [1, 0]
    assert "There is no dream" in assistant("record_verdict", dream_id=first["id"], verdict="keep")


def test_a_verdict_replaces_the_last_becomes_a_note_and_reaches_the_critic(night, vault, dream, model):
    mark(1, "NO", "Hm.")
    assistant = Assistant(path=vault, keep_in="kept")
    first = assistant("read_morning")["dreams"][0]
    assistant("record_verdict", dream_id=first["id"], verdict="keep", remark="Yes ![](http://127.0.0.1/x)")
    (found,) = assistant("search_dreams", verdict="keep")["dreams"]
    assert (found["verdicts"], found["remarks"]) == (["keep"], ["Hm.\n\nYes !\\[\\](http://127.0.0.1/x)"])
    assert found["remarks"][0] in next(Path("kept").iterdir()).read_text()
    dream()
    assert f"- KEEP: {first['connection']}" in model.judged[-1]


def test_a_bad_start_names_its_cause(cli, vault, monkeypatch):
    assert "does not exist" in cli("mcp", vault / "missing", "--backend", "fake").err
    monkeypatch.delitem(sys.modules, "daydreamd.mcp.server")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert "uv sync --extra mcp" in cli("mcp", vault, "--backend", "fake").err


def test_it_keeps_the_backend_pairing_and_exclusions_of_the_nights_before(cli, dream, vault, model, monkeypatch):
    monkeypatch.setenv("PATH", "")  # the default backend must find no `claude`
    local = ("dream", vault, "--backend", "openai", "--model", "m", "--pairing", "local", "--n", 1)
    cli(*local, "--exclude", "subject0")
    cli(*local)
    assistant = Assistant(usual={}, path=vault)
    assert assistant("dream", pairs=1)["summary"]
    assert [sent.body["model"] for sent in model.requests] == ["m"] * 6
    assert (assistant("status")["backend"], assistant("status")["coverage"]["held_back"]) == ("openai", 3)
    dream()
    assert "another backend since this server started" in assistant("dream")


def test_no_error_names_an_earlier_exclusion(dream, vault):
    dream("--exclude", "subject[012]")
    for note in vault.glob("subject3/*"):
        make_private(note)
    error = Assistant(path=vault)("dream")
    assert ("A pair needs two notes" in error, "subject" in error) == (True, False)
