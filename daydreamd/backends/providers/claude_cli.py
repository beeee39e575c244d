"""The `claude` program, on the user's own login, with nothing but the prompt."""

import json
import re
import subprocess
import tempfile
from typing import Any

from daydreamd.backends.base import BackendError, Completion, CutOff, Fatal, Request, Transient
from daydreamd.backends.faults import error_for
from daydreamd.backends.prices import listed_context, typical_price
from daydreamd.backends.providers.claude_route import inherited, route
from daydreamd.backends.structured import StructuredProvider

# Notes are untrusted: no tools, servers or commands. Memory is off, or it would leak notes into every prompt.
_ARGUMENTS = (
    *("-p", "--output-format", "json", "--system-prompt", "Answer in exactly the form that the message asks for."),
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence", "--safe-mode"),
)
_ENVIRONMENT = {
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # an @path in a note stays text
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_REFUSED = re.compile(r"usage policy", re.IGNORECASE)
_PLAN_CONTEXT_TOKENS = 200_000  # a larger context depends on the plan
_INPUT_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class ClaudeCli(StructuredProvider):
    name = "claude-cli"
    default_model = "sonnet"
    cheap_model = "haiku"

    @property
    def destination(self) -> str:
        return route()

    def price(self, request: Request) -> float | None:
        return typical_price("anthropic", request)

    def context_tokens(self, model: str) -> int | None:
        listed = listed_context("anthropic", model)
        return listed and min(listed, _PLAN_CONTEXT_TOKENS)

    def send(self, request: Request) -> Completion:
        process = _run(request)
        envelope = _envelope(process)
        completion = _completion(envelope, request.model)
        failed = process.returncode or envelope.get("is_error") or envelope.get("subtype") != "success"
        message = completion.text or "; ".join(envelope.get("errors", [])) or str(envelope.get("subtype"))
        if envelope.get("stop_reason") == "refusal" or (failed and _REFUSED.search(message)):
            completion.text = ""
        elif envelope.get("stop_reason") in ("max_tokens", "model_context_window_exceeded") or (
            failed and "output token maximum" in message
        ):
            raise CutOff(completion)
        elif failed:
            raise _failure(f"claude: {message}", envelope.get("api_error_status"), completion)
        elif not completion.text.strip():
            raise BackendError("claude reported success and gave no text", completion)
        return completion


def _run(request: Request) -> subprocess.CompletedProcess[str]:
    environment = inherited() | _ENVIRONMENT | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.room)}
    schema = ["--json-schema", json.dumps(request.schema)] if request.schema else []
    try:
        with tempfile.TemporaryDirectory() as empty:  # -p runs the hooks of the folder that it starts in
            return subprocess.run(
                ["claude", *_ARGUMENTS, *schema, "--model", request.model],
                input=request.prompt,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=empty,
                env=environment,
                timeout=request.timeout,
            )
    except FileNotFoundError as error:
        raise Fatal("There is no `claude` on PATH. Install Claude Code, or choose another backend.") from error
    except subprocess.TimeoutExpired as error:
        raise Transient(f"claude gave no answer in {request.timeout} s") from error


def _envelope(process: subprocess.CompletedProcess[str]) -> dict[str, Any]:
    try:
        printed = json.loads(process.stdout)
        messages: list[dict[str, Any]] = printed if isinstance(printed, list) else [printed]  # a list when verbose
        return [message for message in messages if message.get("type") == "result"][-1]
    except (ValueError, IndexError) as error:
        said = (process.stderr or process.stdout).strip()
        if "unknown option" in said:
            raise Fatal(f"This claude is too old to run in isolation ({said}). Run `claude update`.") from error
        raise _failure(f"claude exited with status {process.returncode} and no result: {said}") from error


def _failure(message: str, status: int | None = None, usage: Completion | None = None) -> BackendError:
    return error_for(message, status, usage=usage if usage and (usage.input_tokens or usage.cost_usd) else None)


def _completion(envelope: dict[str, Any], model: str) -> Completion:
    used = (envelope.get("modelUsage") or {}).values()
    structured = envelope.get("structured_output")
    return Completion(
        text=json.dumps(structured, ensure_ascii=False) if structured else envelope.get("result") or "",
        model_id=_answering_model(envelope, model),
        input_tokens=sum(counts.get(name, 0) for counts in used for name in _INPUT_COUNTS),
        output_tokens=sum(counts.get("outputTokens", 0) for counts in used),
        cost_usd=envelope.get("total_cost_usd") or 0.0,
        raw=envelope,
    )


def _answering_model(envelope: dict[str, Any], asked: str) -> str:
    """Side models are listed too, and may have written more than the one that answered."""
    models: dict[str, dict[str, Any]] = envelope.get("modelUsage") or {}
    main = envelope.get("usage") or {}
    counts = main.get("input_tokens"), main.get("output_tokens")
    same_counts = [
        name for name, used in models.items() if (used.get("inputTokens"), used.get("outputTokens")) == counts
    ]
    for candidates in (list(models), same_counts, [name for name in models if asked in name]):
        if len(candidates) == 1:
            return str(models[candidates[0]].get("canonicalModel") or candidates[0].removesuffix("[1m]"))
    return f"ambiguous: {', '.join(models)}" if models else "unknown"
