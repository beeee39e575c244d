"""Repository names, OWNER/REPO, and the remote URLs that hold them."""

import re
from functools import lru_cache
from typing import NamedTuple

SLUG = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)
URL = re.compile(r"(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>[^/:@]+)(?P<port>:\d+)?/+(?P<path>.+)", re.IGNORECASE)
SCP_STYLE = re.compile(r"(?:[^/@]+@)?(?P<host>[^/:@]{2,}):/?(?P<path>[^/].*)")


class Remote(NamedTuple):
    host: str
    origin: str | None  # scheme, host and port; None when the remote is not reached over HTTP
    path: str


def is_slug(text: str) -> bool:
    return SLUG.fullmatch(text) is not None


def parse_remote(url: str) -> Remote | None:
    """Any credentials in the URL are left behind."""
    if match := URL.fullmatch(url):
        origin = f"{match['scheme']}://{match['host']}{match['port'] or ''}".lower()
        return Remote(match["host"].lower(), origin if origin.startswith("http") else None, match["path"])
    if match := SCP_STYLE.fullmatch(url):
        return Remote(match["host"].lower(), None, match["path"])
    return None


@lru_cache(maxsize=4096)
def slug_key(name_or_url: str) -> str:
    """The one spelling of a repository that comparisons use."""
    text = name_or_url.strip().lower()
    path = remote.path if (remote := parse_remote(text)) else text.removeprefix("github.com/")
    return path.strip("/").removesuffix(".git")


def checked_slug(text: str) -> str:
    if not is_slug(key := slug_key(text)):
        raise ValueError(f"{text!r} is not a repository name of the form OWNER/REPO")
    return key
