import json
from pathlib import Path

from daydream_assets.cli.common import FAILED, AsJson
from daydreamd.common.terminal import show


def verify(folder: Path, /, *, as_json: AsJson = False) -> int:
    """Check a build or an export against its lineage and schemas. Exits with status 1 on any change.

    Args:
        folder: The folder that has lineage.json.
    """
    from daydream_assets.corpus import verify as stage

    files, faults = stage.verify(folder.expanduser())
    summary = "\n".join(faults) or f"All {files} files in {folder} match their lineage and schemas."
    show(json.dumps({"files": files, "faults": faults}) if as_json else summary)
    return FAILED if faults else 0
