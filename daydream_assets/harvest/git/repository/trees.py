"""Reading git's trees without parsing them, since a folder can have thousands of entries and few of them matter."""

import re
from bisect import bisect_left

from dulwich.objects import ObjectID
from stringzilla import find

Entry = tuple[int, ObjectID]  # a file's or folder's mode, and its id
ID_BYTES = 20
_ENTRY = re.compile(rb"([0-7]++) ([^\0]++)\0(.{20})", re.DOTALL)
_WHOLE_ENTRIES = re.compile(rb"(?:[^\0]++\0.{20})*+", re.DOTALL)


def entry_named(tree: bytes, name: bytes) -> Entry | None:
    for mode in (b"40000", b"100644", b"100755", b"100664", b"040000"):
        heading, start = b"%s %s\0" % (mode, name), -1
        while (start := find(tree, heading, start + 1)) >= 0:
            if start == 0 or (start > ID_BYTES and tree[start - ID_BYTES - 1] == 0):  # or it ends a longer name
                return _entry(mode, tree[start + len(heading) : start + len(heading) + ID_BYTES])
    return None


def differing_entries(old: bytes, new: bytes) -> tuple[dict[bytes, Entry], dict[bytes, Entry]]:
    """By name, the entries of each tree that the other lacks or has otherwise."""
    start = _last_border(old, _shared_start(old, new))
    old, new = _without_shared_end(old[start:], new[start:])
    was, now = set(_ENTRY.findall(old)), set(_ENTRY.findall(new))
    return _by_name(was - now), _by_name(now - was)


def _without_shared_end(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Borders can be found only from the start, since an id may look like anything."""
    shared = _shared_start(old[::-1], new[::-1])
    old_end, new_end = (_next_border(tree, len(tree) - shared) for tree in (old, new))
    return (old[:old_end], new[:new_end]) if len(old) - old_end == len(new) - new_end else (old, new)


def _shared_start(old: bytes, new: bytes) -> int:
    view = memoryview(old)
    return bisect_left(range(1, len(old) + 1), True, key=lambda size: not new.startswith(view[:size]))


def _last_border(tree: bytes, limit: int) -> int:
    return whole.end() if (whole := _WHOLE_ENTRIES.match(tree, 0, limit)) else 0


def _next_border(tree: bytes, position: int) -> int:
    last = _last_border(tree, position)
    return last if last == position else tree.index(b"\0", last) + 1 + ID_BYTES


def _by_name(entries: set[tuple[bytes, bytes, bytes]]) -> dict[bytes, Entry]:
    return {name: _entry(mode, binary) for mode, name, binary in entries}


def _entry(mode: bytes, binary: bytes) -> Entry:
    return int(mode, 8), ObjectID(binary.hex().encode())
