"""HTTP requests, with failures sorted into our kinds."""

import re
from functools import cache
from ipaddress import ip_address
from typing import Any

import httpx

from daydreamd.backends.base import Fatal, Transient, without_credentials
from daydreamd.backends.faults import error_for

_CONNECT_SECONDS = 15
_tls_context = cache(httpx.create_ssl_context)  # httpx would parse every root certificate again for each request


def request(method: str, url: str, *, timeout: float = 300, trust_env: bool = True, **options: Any) -> httpx.Response:
    limits, tls = httpx.Timeout(timeout, connect=_CONNECT_SECONDS), _tls_context(trust_env=trust_env)
    try:
        response = httpx.request(method, url, timeout=limits, verify=tls, trust_env=trust_env, **options)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
        raise Fatal(f"{without_credentials(url)} is not a server's address: {error}") from error
    except httpx.RequestError as error:
        raise Transient(f"Could not reach {without_credentials(url)}: {error}") from error
    if not response.is_success:
        message = f"{without_credentials(url)} answered {response.status_code}: {response.text}"
        raise error_for(message, response.status_code, response.headers)
    return response


def request_json(method: str, url: str, **options: Any) -> Any:
    response = request(method, url, **options)
    try:
        return response.json()
    except ValueError as error:  # a captive portal, a proxy's page, a reply that broke off
        raise Transient(f"{without_credentials(url)} did not answer in JSON: {response.text[:200]}") from error


def is_local(url: str) -> bool:
    """On this machine or its private network."""
    host = re.sub(r":\d*$", "", without_credentials(url).partition("://")[2].partition("/")[0]).strip("[]").lower()
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".lan", ".internal"))
