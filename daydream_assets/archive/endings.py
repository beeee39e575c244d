"""How far a run got, where its `pipeline_status` alone would mislead."""

from typing import Any

from daydream_assets.archive.folder import RunFolder

STATUS_OF_ANALYSIS = {"incomplete": "partial", "failed": "failed"}


def with_ending(columns: dict[str, Any], folder: RunFolder) -> dict[str, Any]:
    """A review that did not finish is no success, and one whose user only declined the fixes is whole."""
    status = columns.get("pipeline_status")
    if unfinished := STATUS_OF_ANALYSIS.get(folder.analysis_state() or ""):
        return columns | {"pipeline_status": unfinished if status in (None, "succeeded", "unknown") else status}
    return columns | {"fixes_declined": status == "partial" and _stopped_before_fixing(columns.get("phase_states"))}


def _stopped_before_fixing(phases: object) -> bool:
    match phases:
        case {"merge": {"status": "succeeded"}, "fix": {"ran": False}}:
            return True
    return False
