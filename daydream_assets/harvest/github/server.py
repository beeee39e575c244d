"""Which GitHub, and the token for it."""

import os
import shutil
import subprocess
from functools import cached_property
from urllib.parse import urlsplit

from daydream_assets.errors import DaydreamError
from daydream_assets.slugs import Remote

HOW_TO_GET_A_TOKEN = (
    "set GH_TOKEN to a token that can read the repositories (GH_ENTERPRISE_TOKEN for an Enterprise Server), "
    "or run `gh auth login`"
)
CLOUD_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class Server:
    def __init__(self, api_url: str | None) -> None:
        self.api_url = (api_url or os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        parts = urlsplit(self.api_url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise DaydreamError(f"The GitHub API's address must be a URL such as https://HOST/api/v3: {self.api_url!r}")
        # Enterprise Server has its API under a path; github.com and ghe.com have it on a host of its own.
        self._authority = (parts.netloc if parts.path else parts.netloc.removeprefix("api.")).lower()
        self.origin = f"{parts.scheme}://{self._authority}"

    def hosts(self, remote: Remote) -> bool:
        host = urlsplit(self.origin).hostname or ""
        if remote.origin:
            return remote.origin.partition("://")[2].removeprefix("www.") == self._authority
        # ~/.ssh/config gives hosts other names, such as "work" or "github.com-work".
        return remote.host in (host, f"ssh.{host}") or remote.host.startswith(f"{host}-") or "." not in remote.host

    @cached_property
    def token(self) -> str | None:
        """As `gh` chooses, except that an Enterprise Server with no variable of its own takes github.com's."""
        host = urlsplit(self.origin).hostname or ""
        in_cloud = host == "github.com" or host.endswith((".github.com", ".ghe.com"))
        given = (os.environ.get(name, "").strip() for name in (() if in_cloud else ENTERPRISE_TOKENS) + CLOUD_TOKENS)
        return next(filter(None, given), None) or self._token_from_gh()

    def _token_from_gh(self) -> str | None:
        if not (gh := shutil.which("gh")):
            return None
        command = [gh, "auth", "token", "--hostname", self._authority]
        answer = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
        return answer.stdout.strip() or None if answer.returncode == 0 else None
