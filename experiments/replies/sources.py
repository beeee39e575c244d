"""Finds the labelled replies, by id, in clones of their public sources."""

import hashlib
import html
import json
import re
import textwrap
from collections.abc import Iterator, Set
from pathlib import Path

from dulwich.repo import Repo

AWESOME_REVIEWERS_COMMIT = b"9dda0315de12b762e13b340c0476fe2dd71394a1"

# Zeta archives its threads in two forms: a comment in <pre>, or one that runs to the next author or heading.
_ZETA_PREFORMATTED = re.compile(r"<pre>\n(.*?)\n *</pre>", re.DOTALL)
_ZETA_HEADED = re.compile(
    r"^\*\*@\S+\*\* \(\S+\):\n(.*?)(?=^\*\*@\S+\*\* \(|^### Thread \d+: |^## General comments|\Z)",
    re.DOTALL | re.MULTILINE,
)


def awesome_reviewers_replies(clone: Path, ids: Set[str]) -> dict[str, str]:
    """An id is GitHub's own for the comment."""
    with Repo(str(clone)) as repo:
        _, folder = repo[repo[AWESOME_REVIEWERS_COMMIT].tree][b"_reviewers"]
        files = (json.loads(repo[entry.sha].data) for entry in repo[folder].items() if entry.path.endswith(b".json"))
        comments = (comment for file in files for thread in file for comment in thread["discussion_comments"])
        return {key: comment["comment_body"] for comment in comments if (key := str(comment["comment_id"])) in ids}


def zeta_replies(clone: Path, ids: Set[str]) -> dict[str, str]:
    """An id is the git object of the archived pull request, a colon, and the start of the reply's SHA-256."""
    with Repo(str(clone)) as repo:
        files = {blob: repo[blob.encode()].data.decode() for blob in {key.partition(":")[0] for key in ids}}
    return {
        f"{blob}:{hashlib.sha256(comment.encode()).hexdigest()[:8]}": comment
        for blob, text in files.items()
        for comment in _zeta_comments(text)
    }


def _zeta_comments(text: str) -> Iterator[str]:
    yield from (html.unescape(textwrap.dedent(body)).strip() for body in _ZETA_PREFORMATTED.findall(text))
    yield from (body.strip() for body in _ZETA_HEADED.findall(text))
