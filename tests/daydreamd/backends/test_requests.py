import json

import pytest

from daydreamd.backends import Budget, BudgetSpent, Caller, CutOff, Fatal, Request, load_backend
from daydreamd.common.prompts import object_schema
from tests.daydreamd.backends.asking import TAGS, ask, kind_of_failure, message
from tests.support.processes import ollama_host
from tests.support.providers import KEY, chat

SCHEMA = object_schema(answer={"type": "string", "enum": ["yes", "no"]})


def ask_for_json(backend, prompt="Hi", model="smol", limit=500):
    return Caller(load_backend(backend)).ask(prompt, model=model, schema=SCHEMA, max_output_tokens=limit)


def served_by(model_id, text):
    status, reply = chat(text)
    return status, reply | {"model": model_id}


def test_each_provider_gets_the_schema_and_room_to_think(server):
    server.script(message(), chat("Hi"), TAGS, (200, {"message": {"content": "Hi"}}))
    for backend in ("anthropic", "openai", "ollama"):
        ask_for_json(backend)
    anthropic, openai, _, ollama = (request.body for request in server.requests)
    assert (anthropic["output_config"]["format"]["schema"], anthropic["max_tokens"]) == (SCHEMA, 12_500)
    assert (openai["response_format"]["json_schema"]["schema"], openai["max_tokens"]) == (SCHEMA, 12_500)
    assert (ollama["format"], ollama["options"]["num_predict"]) == (SCHEMA, 500)


@pytest.mark.parametrize("field", ["response_format", "max_tokens"])
def test_what_a_server_does_not_take_is_left_out_from_then_on(server, field):
    server.respond = lambda request: (400, {"error": f"bad {field}"}) if field in request.body else chat("Hi")
    caller = Caller(load_backend("openai"))
    assert [caller.ask(prompt, model="m", schema=SCHEMA).text for prompt in "ab"] == ["Hi", "Hi"]
    assert len(server.requests) == 3


def test_a_local_server_is_free_and_gets_a_key_only_if_one_is_set(server, monkeypatch):
    server.script(chat("Hi", cost=None))
    answer = Caller(load_backend("openai"), Budget(usd=0)).ask("a", model="qwen")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask("openai", "b")
    assert (answer.cost_usd, answer.priced) == (0, True)
    assert [request.headers["Authorization"] for request in server.requests] == [None, f"Bearer {KEY}"]


@pytest.mark.parametrize(("model", "is_priced"), [("gpt-5-mini", True), ("unheard-of", False)])
def test_a_remote_server_is_never_taken_to_be_free(monkeypatch, model, is_priced):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://models.example.org/v1")
    price = load_backend("openai").price(Request("Hi", model))
    assert price > 0 if is_priced else price is None


def test_a_provider_tells_its_context(server):
    facts = {"general.architecture": "llama", "llama.context_length": 8192}
    server.script((200, {"data": [{"id": "m", "max_model_len": 4000}]}), (200, {"model_info": facts}), (501, ""))
    asked = [("openai", "m"), ("ollama", "m"), ("openai", "m"), ("claude-cli", "sonnet"), ("fake", "fake")]
    assert [load_backend(name).context_tokens(model) for name, model in asked] == [4000, 8192, None, 200_000, None]


def test_a_cut_off_is_asked_again_only_with_other_room(server):
    server.script(chat("Par", "length"), chat("Whole"))
    for _ in range(2):
        with pytest.raises(CutOff):
            ask_for_json("openai")
    assert ask_for_json("openai", limit=9000).text == "Whole"


def test_one_long_call_does_not_price_the_short_ones_out(server):
    server.script(chat("Long", cost=0.6), chat("Short", cost=0.01))
    caller = Caller(load_backend("openrouter"), Budget(usd=1))
    caller.ask("a", model="m", max_output_tokens=9000)
    assert caller.ask("b", model="m").text == "Short"
    with pytest.raises(BudgetSpent):
        caller.ask("c", model="m", max_output_tokens=9000)


def test_the_answers_of_an_alias_end_when_another_model_is_seen_behind_it(server):
    server.script(served_by("v1", "old"), served_by("v2", "new"))
    assert [ask("openrouter", prompt).text for prompt in "aaba"] == ["old", "old", "new", "new"]


def test_after_a_day_one_call_confirms_an_alias(server, monkeypatch):
    server.script(served_by("v1", "Hi"))
    for now in (0, 25 * 3600):
        monkeypatch.setattr("time.time", lambda now=now: now)
        for prompt in "abc":
            ask("openrouter", prompt)
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('{"draft": 1}\n</think>\n\n{"final": 2}', '{"final": 2}'),
        ("Perhaps...</think>NONE", "NONE"),
        ("<think>hm</think>Yes", "Yes"),
        ('{"quote": "it ends with </think> and stops"}', '{"quote": "it ends with </think> and stops"}'),
    ],
)
def test_thinking_in_the_reply_is_no_part_of_the_answer(server, content, text):
    server.script(TAGS, (200, {"message": {"content": content}}))
    assert ask("ollama", model="smol").text == text


@pytest.mark.parametrize(
    ("backend", "variable", "value", "named"),
    [
        ("claude-cli", "ANTHROPIC_AUTH_TOKEN", KEY, "program and ANTHROPIC_AUTH_TOKEN"),
        ("claude-cli", "ANTHROPIC_BASE_URL", f"https://me:{KEY}@gate.example.org", "https://gate.example.org"),
        ("claude-cli", "CLAUDE_CODE_USE_BEDROCK", "1", "Amazon Bedrock"),
        ("claude-cli", "CLAUDE_CODE_USE_VERTEX", "0", "Anthropic, through the claude program and its login"),
        ("claude-cli", "CLAUDE_CONFIG_DIR", ".", "Microsoft Foundry"),
        ("anthropic", "ANTHROPIC_BASE_URL", f"https://{KEY}@gate.example.org", "names, at https://gate.example.org"),
        ("openai", "OPENAI_BASE_URL", "http://localhost:8000/v1/", "server, at http://localhost:8000/v1"),
    ],
)
def test_the_real_destination_is_named(monkeypatch, tmp_path, backend, variable, value, named):
    (tmp_path / "settings.json").write_text('{"env": {"CLAUDE_CODE_USE_FOUNDRY": "1"}}')
    monkeypatch.setattr("daydreamd.backends.providers.claude_route._MANAGED_FOLDERS", ())
    monkeypatch.setattr("os.environ", {"CLAUDE_CONFIG_DIR": "elsewhere", variable: value})
    destination = load_backend(backend).destination
    assert (named in destination, KEY in destination) == (True, False)


@pytest.mark.external
class TestRealServer:
    @pytest.fixture(autouse=True)
    def _host(self, monkeypatch):
        monkeypatch.setenv("OLLAMA_HOST", host := ollama_host())
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}/v1")

    @pytest.mark.parametrize("backend", ["ollama", "openai"])
    def test_an_answer_keeps_to_its_schema(self, backend):
        answer = ask_for_json(backend, "Is water wet? Reply in JSON.")
        assert json.loads(answer.text)["answer"] in ("yes", "no")
        assert (answer.input_tokens > 0, answer.cost_usd, answer.priced) == (True, 0, True)

    def test_an_unknown_model_stops_the_run(self):
        assert kind_of_failure("openai", model="nope") is Fatal

    def test_ollama_tells_the_context(self):
        assert load_backend("ollama").context_tokens("smol") == 8192
