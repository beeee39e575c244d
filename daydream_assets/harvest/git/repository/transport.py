"""How a git server is reached: through the proxy, and trusting the authorities, that the `git` program would use.

dulwich reads only lower-case proxy variables, whatever the URL's scheme. Given git's whole config, it would also send
`http.extraHeader`, which often holds a token, to any host that a manifest names.
"""

import os
from typing import Any
from urllib.parse import unquote, urlparse
from urllib.request import getproxies, proxy_bypass

import urllib3
from dulwich.client import HttpGitClient, default_user_agent_string
from dulwich.config import StackedConfig
from dulwich.credentials import match_urls

from daydream_assets.harvest.evidence import CouldNotLook

STALL_SECONDS = 60


def git_client(url: str, token: str | None) -> HttpGitClient:
    # Given apart from the URL, the token reaches no file, and no other origin after a redirect.
    auth: dict[str, Any] = {"username": "x-access-token", "password": token} if token else {}
    try:
        pool = _pool(url, _http_settings(url))
    except (ValueError, OSError):  # the error's own words could quote the proxy's password
        raise CouldNotLook(
            f"{url} cannot be fetched: git's config cannot be read, or the proxy is not an http:// or https:// address"
        ) from None
    return HttpGitClient(url, pool_manager=pool, timeout=STALL_SECONDS, thin_packs=False, quiet=True, **auth)


def _http_settings(url: str) -> dict[str, str]:
    """Git's `http.*`, overridden by each `http.<prefix>.*` that matches, the longest last."""
    sections = [
        (section[1].decode() if section[1:] else "", file.items(section))
        for file in reversed(StackedConfig.default_backends())
        for section in file.sections()
        if section[0].lower() == b"http"
    ]
    return {
        name.decode().lower(): value.decode()
        for prefix, entries in sorted(sections, key=lambda each: len(each[0]))
        if not prefix or match_urls(urlparse(url), urlparse(prefix))
        for name, value in entries
    }


def _pool(url: str, settings: dict[str, str]) -> urllib3.PoolManager:
    options: dict[str, Any] = {
        "headers": {"User-Agent": default_user_agent_string()},
        "retries": urllib3.Retry(total=3, read=1),
        "ca_certs": _path("GIT_SSL_CAINFO", settings.get("sslcainfo")),
        "ca_cert_dir": _path("GIT_SSL_CAPATH", settings.get("sslcapath")),
    }
    if not (address := _proxy(url, settings)):
        return urllib3.PoolManager(**options)
    proxy = urllib3.util.parse_url(address if "://" in address else f"http://{address}")
    login = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
    return urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=login, **options)


def _proxy(url: str, settings: dict[str, str]) -> str | None:
    """As in git, NO_PROXY wins over `http.proxy`, and that, even if empty, over the other variables."""
    target, variables = urlparse(url), getproxies()
    if proxy_bypass(target.netloc):
        return None
    return settings.get("proxy", variables.get(target.scheme) or variables.get("all"))


def _path(variable: str, configured: str | None) -> str | None:
    path = os.environ.get(variable) or configured
    return os.path.expanduser(path) if path else None  # noqa: PTH111
