"""Licences and parents of repositories whose runs got no observation to hold them. A build must still bar those."""

from collections.abc import Iterable
from datetime import datetime

import msgspec

from daydream_assets.archive import Archive
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import Repository
from daydreamd.common.files import write_whole

FILE = "daydream-assets-repositories.json"


class SeenRepository(msgspec.Struct):
    facts: Repository
    looked_at: datetime


def read_sightings(archive: Archive) -> list[SeenRepository]:
    path = archive.root / FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[SeenRepository]) if path.exists() else []
    except ValueError as error:
        raise DaydreamError(f"{path} does not parse ({error}); delete it and harvest again.") from error


def keep_sightings(archive: Archive, seen: Iterable[SeenRepository]) -> None:
    """The caller holds the archive's lock."""
    newest = {each.facts.slug: each for each in (*read_sightings(archive), *seen)}
    if newest:
        write_whole(archive.root / FILE, msgspec.json.encode(list(newest.values())))
