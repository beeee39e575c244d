"""Upkeep of a blobless clone's folder."""

import hashlib
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path

from dulwich.pack import Pack, PackData, PackIndexEntry, write_pack_index
from dulwich.repo import Repo

from daydreamd.common.files import replacing

MOST_SMALL_PACKS = 8  # each fetch adds one, and each one slows every lookup
SMALL_BYTES = 8 << 20  # larger ones are not copied again and again
HEADER_BYTES = 12


def declare_partial(repo: Repo, url: str) -> None:
    """Tell the `git` program where the missing files are, or it takes the clone for a corrupt one."""
    config, origin = repo.get_config(), (b"remote", b"origin")
    if not config.has_section(origin):
        for name, value in {"url": url, "promisor": "true", "partialclonefilter": "blob:none"}.items():
            config.set(origin, name, value)
        for pack in Path(repo.object_store.pack_dir).glob("pack-*.pack"):
            _mark_partial(pack)
        config.write_to_path()  # last, since it says that this was done


def _mark_partial(pack: Path) -> None:
    """Git lets an object refer to a missing one only if its pack has a .promisor file."""
    pack.with_suffix(".promisor").touch()


def keep_pack(repo: Repo, draft: Path) -> None:
    """Index a download. dulwich's own way also parses every tree, and hashes the index of every other pack."""
    with PackData(draft, repo.object_format) as data:
        data.check()
        entries, checksum = list(data.iterentries()), data.get_stored_checksum()
    if entries:
        _install(draft, entries, checksum)


def merge_small_packs(folder: Path) -> None:
    """Unlike a new clone, this keeps the commits that were force-pushed away since they were fetched."""
    packs = folder / "objects" / "pack"
    small = {each for each in packs.glob("pack-*.pack") if each.stat().st_size < SMALL_BYTES}
    if len(small) <= MOST_SMALL_PACKS:
        return
    with Repo(folder) as repo:
        merged = _concatenate([pack for pack in repo.object_store.packs if Path(pack.data.path) in small], packs)
    for pack_file in small - {merged}:
        for file in sorted(packs.glob(f"{pack_file.stem}.*")):  # the index first: without it, a pack is ignored
            file.unlink()


def _concatenate(packs: Sequence[Pack], folder: Path) -> Path:
    """A delta finds its base by distance or by id, so packs can be joined unread. dulwich would undo every delta."""
    draft, checksum, entries = folder / "merging.tmp", hashlib.sha1(usedforsecurity=False), []
    with draft.open("wb") as file:

        def write(chunk: bytes) -> None:
            checksum.update(chunk)
            file.write(chunk)

        write(struct.pack(">4sLL", b"PACK", 2, sum(map(len, packs))))
        for pack in packs:
            shift = file.tell() - HEADER_BYTES
            entries += [(name, offset + shift, crc) for name, offset, crc in pack.index.iterentries()]
            write(Path(pack.data.path).read_bytes()[HEADER_BYTES : -checksum.digest_size])
        file.write(checksum.digest())
    return _install(draft, entries, checksum.digest())


def _install(draft: Path, entries: Iterable[PackIndexEntry], checksum: bytes) -> Path:
    pack = draft.replace(draft.with_name(f"pack-{checksum.hex()}.pack"))
    _mark_partial(pack)
    with replacing(pack.with_suffix(".idx")) as index:
        write_pack_index(index, sorted(entries), checksum, version=2)
    return pack
