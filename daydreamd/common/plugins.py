"""Adapters and backends by name: ours, and those that other packages declare as entry points."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from daydreamd.common.errors import DaydreamError


def load_plugin(role: str, name: str, built_in: Mapping[str, str]) -> Any:
    group = f"daydreamd.{role}s"
    known = {ours: EntryPoint(ours, target, group) for ours, target in built_in.items()}
    if name not in known:  # this reads a file of every installed package
        known |= {point.name: point for point in entry_points(group=group)}
    if name not in known:
        raise DaydreamError(f"There is no {role} named {name!r}. Choose from: {', '.join(sorted(known))}.")
    try:
        return known[name].load()
    except (ImportError, AttributeError) as error:
        raise DaydreamError(f"The {role} {name!r} ({known[name].value}) failed to load: {error}") from error
