"""The people's accounts on each session's pull request, kept in the archive so that exports can leave them out."""

from collections.abc import Mapping, Sequence

import msgspec

from daydream_assets.archive import Archive
from daydream_assets.errors import DaydreamError
from daydreamd.common.files import write_whole

FILE = "daydream-assets-accounts.json"


def accounts_of(archive: Archive) -> dict[str, list[str]]:
    """By session."""
    path = archive.root / FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, list[str]]) if path.exists() else {}
    except ValueError as error:
        raise DaydreamError(f"{path} does not parse ({error}); delete it and harvest again.") from error


def keep_accounts(archive: Archive, seen: Mapping[str, Sequence[str]]) -> None:
    """An account that has since left the pull request is still hidden."""
    with archive.lock():
        kept = accounts_of(archive)
        joined = {key: sorted({*logins, *kept.get(key, ())}) for key, logins in seen.items() if logins}
        if any(kept.get(key) != logins for key, logins in joined.items()):
            write_whole(archive.root / FILE, msgspec.json.encode(kept | joined))
