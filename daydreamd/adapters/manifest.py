"""The `manifest.json` that pins a research corpus."""

import json
from pathlib import Path

from daydreamd.common.config_files import Model, validated
from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import read_text

MANIFEST = "manifest.json"


def read_manifest(folder: Path, model: type[Model], kind: str) -> Model:
    file = folder / MANIFEST
    try:
        return validated(model, json.loads(read_text(file)), file)
    except (OSError, ValueError, RecursionError, DaydreamError) as error:
        raise DaydreamError(f"{folder} is not a corpus of kind {kind}: {error}") from error
