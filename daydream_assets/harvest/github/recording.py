"""GitHub as it once was, read from a folder: github.json, and a bare repository at OWNER/REPO.git for each."""

from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec

from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import Candidate, PullKey, PullRequest, Repository
from daydream_assets.harvest.github.source import CommitKey

FILE = "github.json"


class RecordedRepository(msgspec.Struct):
    facts: Repository
    pulls: dict[int, PullRequest] = {}
    commits: dict[int, list[str]] = {}  # of each pull request


class Recording:
    def __init__(self, folder: Path) -> None:
        try:
            self._known = msgspec.json.decode((folder / FILE).read_bytes(), type=dict[str, RecordedRepository])
        except (OSError, ValueError) as error:
            raise DaydreamError(f"Cannot read the GitHub recording in {folder}: {error}") from error

    def repositories(self, slugs: Collection[str]) -> Mapping[str, Repository | None]:
        return {slug: self._known[slug].facts if slug in self._known else None for slug in slugs}

    def candidates(self, commits: Collection[CommitKey]) -> Mapping[CommitKey, list[Candidate]]:
        return {
            (slug, sha): [Candidate((slug, n), True) for n, shas in self._known[slug].commits.items() if sha in shas]
            for slug, sha in commits
        }

    def pulls(self, keys: Collection[PullKey]) -> Mapping[PullKey, PullRequest | None]:
        return {(slug, n): self._known[slug].pulls.get(n) if slug in self._known else None for slug, n in keys}
