"""The newest known licence, parent and name of each repository. They are kept in the archive, for its builds."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

import msgspec
from msgspec.structs import replace

from daydream_assets.archive import Archive
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import Repository
from daydream_assets.times import now
from daydreamd.common.files import write_whole

FILE = "daydream-assets-repositories.json"


class SeenRepository(msgspec.Struct):
    facts: Repository
    looked_at: datetime
    server: str | None = None


class Repositories:
    """What a server last said stands over what observations remember, whatever the clocks said at the time."""

    def __init__(self, seen: Iterable[SeenRepository]) -> None:
        self._by_server = defaultdict[str, dict[str | None, Repository]](dict)
        seen = list(seen)
        remembered = sorted((each for each in seen if not each.server), key=lambda each: each.looked_at)
        for each in [*remembered, *(each for each in seen if each.server)]:
            for facts in (each.facts, replace(each.facts, slug=each.facts.name)):
                self._by_server[facts.slug].pop(None, None)
                self._by_server[facts.slug][each.server] = facts

    @classmethod
    def of(cls, archive: Archive, observed: Iterable[tuple[datetime, Repository]] = ()) -> "Repositories":
        return cls([*(SeenRepository(facts, at) for at, facts in observed), *_read(archive)])

    def names(self) -> set[str]:
        """Earlier ones too."""
        return set(self._by_server)

    def current_name(self, slug: str) -> str:
        return next(iter(self._by_server[slug].values())).name if slug in self._by_server else slug

    def family(self, names: Iterable[str]) -> list[Repository]:
        """Those of the repositories that are known, and all that they were forked from.

        Namesakes on two servers are both given, so that either can bar a run.
        """
        slugs, family = list(dict.fromkeys(names)), []
        for slug in slugs:
            for known in self._known(slug):
                family.append(known)
                slugs += [name for name in (known.name, known.parent) if name and name not in slugs]
        return family

    def _known(self, slug: str) -> list[Repository]:
        return list(dict.fromkeys(self._by_server[slug].values())) if slug in self._by_server else []


def keep_repositories(archive: Archive, server: str, repositories: Collection[Repository]) -> None:
    with archive.lock():
        kept = {(each.server, each.facts.slug): each for each in _read(archive)}
        changed = [each for each in repositories if not (old := kept.get((server, each.slug))) or old.facts != each]
        for facts in changed:
            kept.pop((server, facts.slug), None)  # the newest goes last
            kept[server, facts.slug] = SeenRepository(facts, now(), server)
        if changed:
            write_whole(archive.root / FILE, msgspec.json.encode(list(kept.values())))


def _read(archive: Archive) -> list[SeenRepository]:
    path = archive.root / FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[SeenRepository]) if path.exists() else []
    except ValueError as error:
        raise DaydreamError(f"{path} does not parse ({error}); delete it and harvest again.") from error
