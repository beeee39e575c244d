"""The `claude` program, on the user's own login, with nothing but the prompt."""

import json
import os
import re
import subprocess
import tempfile
from typing import Any

from daydreamd.backends import BackendError, Completion, CutOff, Fatal, Provider, Transient
from daydreamd.backends.base import TIMEOUT_SECONDS, http_error
from daydreamd.backends.prices import CLAUDE_ALIASES, typical_price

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
_HOPELESS = re.compile(
    r"log ?in|logged|api key|authenticat|oauth|credit balance|(usage|session|weekly|hour) limit|hit your", re.IGNORECASE
)
_PASSING = re.compile(r"rate.?limit|overloaded|timed? ?out|connect|API Error: (429|5\d\d)", re.IGNORECASE)
_INPUT_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class ClaudeCli(Provider):
    name = "claude-cli"
    default_model = "sonnet"
    cheap_model = "haiku"

    @property
    def destination(self) -> str:
        return "Anthropic, through the claude program and its login"

    def estimate(self, prompt: str, model: str) -> float | None:
        return typical_price("anthropic", CLAUDE_ALIASES.get(model, model), prompt)

    def complete(self, prompt: str, *, model: str) -> Completion:
        process = _run(prompt, model)
        envelope = _envelope(process)
        completion = _completion(envelope, model)
        failed = process.returncode or envelope.get("is_error") or envelope.get("subtype") != "success"
        message = completion.text or "; ".join(envelope.get("errors", [])) or str(envelope.get("subtype"))
        if envelope.get("stop_reason") == "refusal" or (failed and _REFUSED.search(message)):
            completion.text = ""
        elif envelope.get("stop_reason") in ("max_tokens", "model_context_window_exceeded"):
            raise CutOff(completion)
        elif failed:
            raise _failure(f"claude: {message}", envelope.get("api_error_status"), completion)
        elif not completion.text.strip():
            raise BackendError("claude reported success and gave no text", completion)
        return completion


def _run(prompt: str, model: str) -> subprocess.CompletedProcess[str]:
    # An inherited key would win over the subscription, and be billed.
    environment = {name: value for name, value in os.environ.items() if name != "ANTHROPIC_API_KEY"} | _ENVIRONMENT
    try:
        with tempfile.TemporaryDirectory() as empty:  # -p runs the hooks of the folder that it starts in
            return subprocess.run(
                ["claude", *_ARGUMENTS, "--model", model],
                input=prompt,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=empty,
                env=environment,
                timeout=TIMEOUT_SECONDS,
            )
    except FileNotFoundError as error:
        raise Fatal("There is no `claude` on PATH. Install Claude Code, or choose another backend.") from error
    except subprocess.TimeoutExpired as error:
        raise Transient(f"claude gave no answer in {TIMEOUT_SECONDS} s") from error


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
    usage = usage if usage and (usage.input_tokens or usage.cost_usd) else None
    if _HOPELESS.search(message) or status == 403:
        return Fatal(message, usage)
    if status:
        return http_error(status, message, {}, usage)
    return (Transient if _PASSING.search(message) else BackendError)(message, usage)


def _completion(envelope: dict[str, Any], model: str) -> Completion:
    used = (envelope.get("modelUsage") or {}).values()
    return Completion(
        text=envelope.get("result") or "",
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
