"""GitHub as it once was, read from a folder: github.json, and a bare repository at OWNER/REPO.git for each."""

from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import DAYDREAM, Candidate, ListedPull, PullKey, PullPage, PullRequest, Repository
from daydream_assets.harvest.github.source import BranchKey, RefKey

FILE = "github.json"


class RecordedRepository(msgspec.Struct):
    facts: Repository
    pulls: dict[int, PullRequest] = {}
    commits: dict[int, list[str]] = {}  # of each pull request

    def listed(self) -> list[ListedPull]:
        pulls = (ListedPull(each.number, last_update(each), each.closed_at) for each in self.pulls.values())
        return sorted(pulls, key=lambda each: (each.updated_at, each.number), reverse=True)


class Recording:
    def __init__(self, folder: Path) -> None:
        try:
            self._known = msgspec.json.decode((folder / FILE).read_bytes(), type=dict[str, RecordedRepository])
        except (OSError, ValueError) as error:
            raise DaydreamError(f"Cannot read the GitHub recording in {folder}: {error}") from error

    def repositories(self, slugs: Collection[str]) -> Mapping[str, Repository | None]:
        return {slug: self._known[slug].facts if slug in self._known else None for slug in slugs}

    def repositories_of(self, owners: Collection[str]) -> Mapping[str, list[str] | None]:
        return {owner: [slug for slug in self._known if slug.startswith(f"{owner}/")] or None for owner in owners}

    def pulls_with_commit(self, commits: Collection[RefKey]) -> Mapping[RefKey, list[Candidate]]:
        return {
            (slug, sha): [Candidate((slug, n), True) for n, shas in self._known[slug].commits.items() if sha in shas]
            for slug, sha in commits
        }

    def pulls_from_branch(self, branches: Collection[BranchKey]) -> Mapping[BranchKey, list[Candidate]]:
        def candidates(slug: str, branch: str, sha: str) -> list[Candidate]:
            recorded = self._known[slug]
            pulls = (pull for pull in recorded.pulls.values() if pull.branch == branch)
            return [Candidate((slug, p.number), sha in recorded.commits[p.number], p.closed_at, True) for p in pulls]

        return {key: candidates(*key) for key in branches}

    def pull_pages(self, cursors: Mapping[str, str | None], size: int) -> Mapping[str, PullPage | None]:
        """Each list is one page."""
        return {slug: PullPage(self._known[slug].listed(), None) if slug in self._known else None for slug in cursors}

    def pulls(
        self, keys: Collection[PullKey], every_thread: Collection[PullKey] = ()
    ) -> Mapping[PullKey, PullRequest | None]:
        def read(slug: str, number: int) -> PullRequest | None:
            if not (pull := self._known[slug].pulls.get(number) if slug in self._known else None):
                return None
            threads = [each for each in pull.threads if (slug, number) in every_thread or each.reviewer == DAYDREAM]
            unopposed = pull.state == "merged" and not pull.threads
            return msgspec.structs.replace(pull, threads=threads, updated_at=last_update(pull), unopposed=unopposed)

        return {key: read(*key) for key in keys}


def last_update(pull: PullRequest) -> datetime:
    said = (each.created_at for thread in pull.threads for each in (thread.opening, *thread.replies))
    return max(filter(None, [pull.created_at, pull.closed_at, pull.updated_at, *said]))
