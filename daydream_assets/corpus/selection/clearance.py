"""Whether a run's repository may reach a corpus, and on what terms."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from daydream_assets.archive import Archive
from daydream_assets.harvest.remembered.repositories import Repositories

# A public benchmark of code reviewers is drawn from these.
BENCHMARK = frozenset(
    {"getsentry/sentry", "grafana/grafana", "calcom/cal.com", "discourse/discourse", "keycloak/keycloak"}
)
# How their SPDX ids start. Weak copyleft (LGPL, MPL, EPL) covers only the library or file, and is not barred.
STRONG_COPYLEFT = (
    *("GPL", "AGPL", "EUPL", "OSL", "SSPL", "CECILL-1", "CECILL-2", "RPL", "CPAL", "QPL", "SLEEPYCAT", "PARITY"),
    *("CERN-OHL-S", "CC-BY-SA", "CC-BY-NC-SA", "GFDL", "ODBL"),
)


class Clearance(NamedTuple):
    excluded: bool
    copyleft: bool
    looked_up: bool
    licence: str | None
    private: bool


class BarredRepositories:
    def __init__(self, archive: Archive, known: Repositories, allowed: Collection[str]) -> None:
        def with_renames(slugs: Collection[str]) -> set[str]:
            return {*slugs, *map(known.current_name, slugs)}

        self._known, self._allowed = known, with_renames(allowed)
        self._excluded = with_renames(BENCHMARK | archive.user_list("exclusion.txt"))
        self._copyleft = with_renames(archive.user_list("copyleft.txt"))
        self._clearance = cache(self._work_out)

    def clearance(self, names: Iterable[str]) -> Clearance:
        return self._clearance(tuple(names))

    def _work_out(self, own_names: tuple[str, ...]) -> Clearance:
        family = self._known.family(own_names)
        names = {*own_names, *(name for each in family for name in (each.name, each.parent))}
        licensed_so = any((each.licence or "").upper().startswith(STRONG_COPYLEFT) for each in family)
        return Clearance(
            excluded=bool(names & self._excluded),
            copyleft=(licensed_so or bool(names & self._copyleft)) and not names & self._allowed,
            looked_up=bool(family),
            licence=family[0].licence if family else None,
            private=any(each.private for each in family),
        )
