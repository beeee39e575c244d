"""The newest known licence, parent and name of each repository."""

from collections.abc import Iterable
from datetime import datetime

from daydream_assets.harvest.evidence import Repository


class Repositories:
    def __init__(self, sightings: Iterable[tuple[datetime, Repository]]) -> None:
        self._newest: dict[str, Repository] = {}
        for _, each in sorted(sightings, key=lambda sighting: sighting[0]):
            self._newest[each.slug] = each
            self._newest[each.name] = Repository(each.name, each.name, each.licence, each.parent, each.private)

    def current_name(self, slug: str) -> str:
        return self._newest[slug].name if slug in self._newest else slug

    def family(self, names: Iterable[str]) -> list[Repository]:
        """Those of the repositories that are known, and all that they were forked from."""
        slugs, family = list(dict.fromkeys(names)), []
        for slug in slugs:
            if known := self._newest.get(slug):
                family.append(known)
                slugs += [name for name in (known.name, known.parent) if name and name not in slugs]
        return family
