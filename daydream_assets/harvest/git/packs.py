"""Upkeep of a blobless clone's folder."""

from pathlib import Path

from dulwich.repo import Repo

MOST_PACKS = 50  # each fetch adds one, and each one slows every lookup
LARGEST_KEPT = 10  # dulwich repacks in memory and undoes deltas, which only small packs can afford


def declare_partial(repo: Repo, url: str) -> None:
    """Tell the `git` program where the missing files are, or it takes the clone for a corrupt one."""
    config, origin = repo.get_config(), (b"remote", b"origin")
    if not config.has_section(origin):
        for name, value in {"url": url, "promisor": "true", "partialclonefilter": "blob:none"}.items():
            config.set(origin, name, value)
        config.write_to_path()
    mark_packs(repo)


def mark_packs(repo: Repo) -> None:
    """Git lets an object refer to a missing one only if its pack has a .promisor file."""
    for pack in Path(repo.object_store.pack_dir).glob("pack-*.pack"):
        pack.with_suffix(".promisor").touch()


def merge_small_packs(folder: Path) -> None:
    """Unlike a new clone, this keeps the commits that were force-pushed away since they were fetched."""
    packs = folder / "objects" / "pack"
    if len(list(packs.glob("pack-*.pack"))) <= MOST_PACKS:
        return
    with Repo(folder) as repo:
        small = sorted(repo.object_store.packs, key=len, reverse=True)[LARGEST_KEPT:]
        objects = {each.id: (each, None) for pack in small for each in pack.iterobjects()}
        merged = repo.object_store.add_objects(list(objects.values()))
        replaced = [Path(pack.data.path) for pack in small if pack is not merged]
    for pack_file in replaced:
        for file in sorted(packs.glob(f"{pack_file.stem}.*")):  # the index first: without it, a pack is ignored
            file.unlink()
