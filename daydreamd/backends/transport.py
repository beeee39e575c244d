"""HTTP requests, with failures sorted into our kinds."""

from typing import Any

import httpx

from daydreamd.backends.base import TIMEOUT_SECONDS, Transient, http_error


def request(method: str, url: str, *, timeout: float = TIMEOUT_SECONDS, **options: Any) -> httpx.Response:
    try:
        response = httpx.request(method, url, timeout=timeout, **options)
    except httpx.TransportError as error:
        raise Transient(f"Could not reach {url}: {error}") from error
    if not response.is_success:
        message = f"{url} answered {response.status_code}: {response.text}"
        raise http_error(response.status_code, message, response.headers)
    return response
