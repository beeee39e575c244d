"""Where the `claude` program sends a prompt, and on whose account."""

import json
import os
from pathlib import Path
from typing import Any

from daydreamd.backends.base import without_credentials

# An inherited key would win over the subscription, and be billed.
_WITHHELD = "ANTHROPIC_API_KEY"
_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
_CLOUDS = {  # by the end of the switch's name: who gets the prompt, and the variable that moves its address
    "BEDROCK": ("Amazon Bedrock", "ANTHROPIC_BEDROCK_BASE_URL"),
    "FOUNDRY": ("Microsoft Foundry", "ANTHROPIC_FOUNDRY_BASE_URL"),
    "ANTHROPIC_AWS": ("Claude Platform on AWS", "ANTHROPIC_AWS_BASE_URL"),
    "ANTHROPIC_GOOGLE_CLOUD": ("Claude on Google Cloud", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL"),
    "MANTLE": ("Amazon Bedrock", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"),
    "VERTEX": ("Google Vertex AI", "ANTHROPIC_VERTEX_BASE_URL"),
}
_CREDENTIALS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "apiKeyHelper", "CLAUDE_CODE_OAUTH_TOKEN")


def inherited() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != _WITHHELD}


def route() -> str:
    settings = _settings()
    for switch, (cloud, variable) in _CLOUDS.items():
        if str(settings.get(f"CLAUDE_CODE_USE_{switch}")).lower() in ("1", "true", "yes", "on"):
            url = settings.get(variable)
            where = f"{cloud}, at {without_credentials(url)}" if url else cloud
            return f"{where}, through the claude program (CLAUDE_CODE_USE_{switch} is set)"
    url = settings.get("ANTHROPIC_BASE_URL")
    where = f"{without_credentials(url)} (ANTHROPIC_BASE_URL)" if url else "Anthropic"
    account = next((name for name in _CREDENTIALS if settings.get(name)), "its login")
    return f"{where}, through the claude program and {account}"


def _settings() -> dict[str, Any]:
    """The program's own settings files can set the same variables, and win."""
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "settings.json"
    settings: dict[str, Any] = inherited()
    for file in [own, *(Path(folder, "managed-settings.json") for folder in _MANAGED_FOLDERS)]:
        try:
            read = json.loads(file.read_bytes())
            settings |= {**read, **read.get("env", {})}
        except (OSError, ValueError, TypeError):
            continue
    return settings
