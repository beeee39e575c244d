import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from daydreamd.backends import BackendError, Budget, BudgetSpent, Caller, CutOff, Fatal, Transient, load_backend
from daydreamd.backends.providers.ollama import Ollama
from tests.daydreamd.backends.asking import TAGS, ask, kind_of_failure, message
from tests.support.processes import ollama_host
from tests.support.providers import KEY, chat


def failure(status, **headers):
    return status, {"error": {"code": status, "message": f"no good: {KEY}"}}, headers


class TestAnthropic:
    def test_an_answer_has_the_snapshot_all_input_and_a_price(self, server):
        server.script(message(model="claude-haiku-4-5-20251001"))
        answer = ask("anthropic", model="haiku")
        assert (answer.text, answer.model_id, answer.input_tokens) == ("Hi", "claude-haiku-4-5-20251001", 150)
        assert answer.cost_usd == pytest.approx((100 * 1 + 50 * 0.1 + 10 * 5) / 1e6)
        assert answer.raw["stop_reason"] == "end_turn"
        assert server.requests[0].body.keys() == {"model", "max_tokens", "messages"}

    def test_a_refusal_drops_its_partial_text_and_is_not_retried(self, server):
        server.script(message("refusal"))
        assert (ask("anthropic").text, len(server.requests)) == ("", 1)

    @pytest.mark.parametrize(("stop", "kind"), [("max_tokens", CutOff), ("something_new", BackendError)])
    def test_an_unfinished_answer_carries_its_usage(self, server, stop, kind):
        server.script(message(stop))
        with pytest.raises(kind) as caught:
            ask("anthropic")
        assert caught.type is kind
        assert caught.value.usage.cost_usd > 0

    def test_a_model_with_no_price_is_marked_and_capped_by_calls(self, server):
        server.script(message(model="unheard-of"))
        caller = Caller(load_backend("anthropic"), Budget(unpriced_calls=2))
        assert [caller.ask(prompt, model="unheard-of").priced for prompt in "ab"] == [False, False]
        with pytest.raises(BudgetSpent, match="no known price"):
            caller.ask("c", model="unheard-of")


@pytest.mark.parametrize("backend", ["anthropic", "openrouter"])
class TestOverHttp:
    @pytest.mark.parametrize(
        ("status", "kind", "attempts"),
        [
            (400, BackendError, 1),
            (401, Fatal, 1),
            (402, Fatal, 1),
            (404, Fatal, 1),
            (429, Transient, 4),
            (529, Transient, 4),
        ],
    )
    def test_only_passing_faults_are_retried_and_each_retry_is_logged(
        self, server, caplog, backend, status, kind, attempts
    ):
        server.script(failure(status))
        with pytest.raises(BackendError) as caught:
            ask(backend)
        assert (caught.type, len(server.requests), caplog.text.count("Retrying")) == (kind, attempts, attempts - 1)
        assert KEY not in caplog.text + str(caught.value)

    def test_retry_after_is_obeyed_or_ends_the_run(self, server, monkeypatch, backend):
        monkeypatch.setattr("time.sleep", (waits := []).append)
        server.script(failure(429, **{"Retry-After": "60"}), failure(429, **{"Retry-After": "86400"}))
        assert (kind_of_failure(backend), waits) == (Fatal, [60])

    def test_a_missing_key_is_named(self, server, monkeypatch, backend):
        monkeypatch.delenv(variable := f"{backend.upper()}_API_KEY")
        with pytest.raises(Fatal, match=variable):
            ask(backend)


class TestOpenRouter:
    def test_notes_go_only_to_providers_that_keep_nothing(self, server):
        server.script(chat("Hi"))
        answer = ask("openrouter")
        assert (answer.text, answer.model_id, answer.cost_usd) == ("Hi", "vendor/model-0314", 0.01)
        assert server.requests[0].body["provider"] == {"data_collection": "deny", "require_parameters": True}

    def test_an_own_key_adds_the_upstream_cost(self, server):
        status, reply = chat("Hi")
        reply["usage"] |= {"is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}
        server.script((status, reply))
        assert ask("openrouter").cost_usd == pytest.approx(0.21)

    @pytest.mark.parametrize("reply", [failure(502)[1], {"choices": [{"finish_reason": "error", **failure(502)[1]}]}])
    def test_an_error_inside_a_200_is_retried(self, server, reply):
        server.script((200, reply), chat("Hi"))
        assert ask("openrouter").text == "Hi"

    def test_a_refusal_a_cut_and_an_error_differ(self, server):
        server.script(chat("Par", "content_filter"), chat("Par", "length"), chat(None), (200, "<html>"))
        assert ask("openrouter", "a").text == ""
        assert [kind_of_failure("openrouter", prompt=prompt) for prompt in "bcd"] == [
            CutOff,
            BackendError,
            Transient,
        ]


class TestCaller:
    def test_answers_and_cut_offs_are_paid_for_once_and_errors_are_asked_again(self, server):
        server.script(chat("Hi\u2028there"), chat("Par", "length"), failure(400), chat("Now"))
        assert [ask("openrouter").text for _ in range(2)] == ["Hi\u2028there"] * 2
        assert [kind_of_failure("openrouter", model="other") for _ in range(2)] == [CutOff] * 2
        assert kind_of_failure("openrouter", prompt="new") is BackendError
        assert (ask("openrouter", "new").text, len(server.requests)) == ("Now", 4)

    def test_concurrent_calls_stay_inside_the_budget(self, server):
        server.script(chat("Hi", cost=0.3))
        caller = Caller(load_backend("openrouter"), Budget(usd=1))

        def attempt(prompt):
            with suppress(BudgetSpent):
                caller.ask(prompt, model="m")

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(attempt, "abcdefghij"))
        assert (len(server.requests), caller.budget.spent_usd) == (3, pytest.approx(0.9))


class TestOllama:
    def test_the_context_fits_the_prompt_and_the_id_is_the_digest(self, server, monkeypatch):
        monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
        server.script(TAGS, (200, {"model": "smol", "message": {"content": "Hi"}, "done_reason": "stop"}))
        assert ask("ollama", "word " * 8000, "smol").model_id == "ollama/smol:latest@abc123"
        body = server.requests[-1].body
        assert (body["truncate"], body["stream"]) == (False, False)
        assert body["options"]["num_ctx"] > 8000 + body["options"]["num_predict"]

    def test_thinking_until_the_limit_is_a_cut_off(self, server):
        server.script(TAGS, (200, {"message": {"content": "", "thinking": "hm"}, "done_reason": "length"}))
        assert kind_of_failure("ollama", model="smol") is CutOff

    def test_an_unknown_model_lists_the_known(self, server):
        server.script(TAGS)
        with pytest.raises(Fatal, match="smol:latest"):
            ask("ollama")


@pytest.mark.external
class TestRealOllama:
    @pytest.fixture(autouse=True)
    def _host(self, monkeypatch):
        monkeypatch.setenv("OLLAMA_HOST", ollama_host())

    def test_it_answers(self):
        answer = ask("ollama", "What is the capital of France? Be brief.", "smol")
        assert "Paris" in answer.text
        assert answer.model_id.startswith("ollama/smol:latest@")
        assert min(answer.input_tokens, answer.output_tokens) > 0

    def test_it_is_cut_off(self):
        with pytest.raises(CutOff):
            Caller(Ollama()).ask("Tell a long story.", model="smol", max_output_tokens=2)

    def test_a_prompt_past_the_models_context_is_an_error(self):
        with pytest.raises(BackendError, match="400"):
            Ollama().complete("word " * 20_000, model="smol")


def envelope(**changes):
    return {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "result": "Hi",
        "stop_reason": "end_turn",
        "total_cost_usd": 0.002,
        "usage": {"input_tokens": 4, "output_tokens": 13},
        "modelUsage": {
            "claude-side": {"inputTokens": 1, "outputTokens": 90},
            "claude-opus-5[1m]": {"inputTokens": 4, "outputTokens": 13, "cacheCreationInputTokens": 300},
        },
    } | changes


class TestClaudeCli:
    @pytest.fixture
    def claude(self, tmp_path, monkeypatch):
        """Puts a stand-in alone on PATH, and gives the file in which it notes its calls."""

        def install(printed, status=0, stderr=""):
            (tmp_path / "claude").write_text(
                f"#!{sys.executable} -IS\nimport json, os, sys\n"
                "call = [sys.argv, sys.stdin.read(), os.listdir(), list(os.environ)]\n"
                f"print(json.dumps(call), file=open({str(tmp_path / 'calls')!r}, 'a'))\n"
                f"print({json.dumps(printed) if printed else ''!r})\n"
                f"print({stderr!r}, file=sys.stderr); sys.exit({status})"
            )
            (tmp_path / "claude").chmod(0o755)
            return tmp_path / "calls"

        monkeypatch.setenv("PATH", str(tmp_path))
        return install

    @pytest.mark.parametrize("printed", [envelope(), [{"type": "system"}, envelope()]])
    def test_it_finds_the_answer_and_the_model_that_gave_it(self, claude, printed):
        claude(printed)
        answer = ask("claude-cli")
        assert (answer.text, answer.model_id, answer.input_tokens, answer.cost_usd) == (
            "Hi",
            "claude-opus-5",
            305,
            0.002,
        )

    def test_it_runs_with_no_tools_in_an_empty_folder_on_the_subscription(self, claude, monkeypatch):
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        calls = claude(envelope())
        ask("claude-cli", "--tools Bash $(ls) é")
        arguments, stdin, folder, variables = json.loads(calls.read_text())
        assert (stdin, folder, arguments[arguments.index("--tools") + 1]) == ("--tools Bash $(ls) é", [], "")
        assert {"--strict-mcp-config", "--safe-mode", "--disable-slash-commands"} <= set(arguments)
        assert "ANTHROPIC_API_KEY" not in variables

    @pytest.mark.parametrize(
        "changes", [{"stop_reason": "refusal"}, {"is_error": True, "result": "See our Usage Policy"}]
    )
    def test_a_refusal_is_empty_text(self, claude, changes):
        claude(envelope(**changes))
        assert ask("claude-cli").text == ""

    @pytest.mark.parametrize(
        ("changes", "kind", "attempts"),
        [
            ({"is_error": True, "result": "Not logged in · Please run /login", "modelUsage": {}}, Fatal, 1),
            ({"is_error": True, "result": "You've hit your limit", "api_error_status": 429}, Fatal, 1),
            (
                {"is_error": True, "result": "Server is temporarily limiting requests (not your usage limit)"},
                Transient,
                4,
            ),
            ({"is_error": True, "result": "There's an issue with the selected model (nope)."}, Fatal, 1),
            ({"is_error": True, "result": "API Error: Rate limit reached"}, Transient, 4),
            ({"subtype": "error_during_execution", "result": None, "errors": ["broke"]}, BackendError, 1),
            ({"result": ""}, BackendError, 1),
            ({"stop_reason": "max_tokens"}, CutOff, 1),
        ],
    )
    def test_failures_are_neither_ideas_nor_refusals(self, claude, changes, kind, attempts):
        calls = claude(envelope(**changes))
        assert (kind_of_failure("claude-cli"), len(calls.read_text().splitlines())) == (kind, attempts)

    def test_a_schema_is_passed_and_its_answer_read(self, claude):
        calls = claude(envelope(result="", structured_output={"a": 1}))
        assert Caller(load_backend("claude-cli")).ask("Hi", model="m", schema={"type": "object"}).text == '{"a": 1}'
        assert '{"type": "object"}' in json.loads(calls.read_text())[0]

    def test_a_missing_or_old_program_fails_at_once(self, claude):
        assert kind_of_failure("claude-cli") is Fatal
        claude(None, 1, "error: unknown option '--safe-mode'")
        with pytest.raises(Fatal, match="claude update"):
            ask("claude-cli")


def test_a_backend_whose_extra_is_missing_gives_the_install_command(cli, vault, monkeypatch):
    monkeypatch.delitem(sys.modules, "daydreamd.backends.providers.anthropic", raising=False)
    monkeypatch.setitem(sys.modules, "anthropic", None)
    assert "uv sync --extra anthropic" in cli("dream", vault, "--backend", "anthropic").err
