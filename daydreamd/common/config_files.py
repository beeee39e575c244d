"""YAML files that people write, checked against a model."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import read_text

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], data: object, source: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'the top level'}: {fault['msg']}" for fault in error.errors())
        raise DaydreamError(f"In {source}, {'; '.join(faults)}") from error


def read_yaml(file: Path) -> Any:
    from ruamel.yaml import YAML  # unlike PyYAML, it refuses a second `exclude:` that would hide the first
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe").load(read_text(file)) or {}
    except (OSError, YAMLError, RecursionError) as error:
        raise DaydreamError(f"Cannot read {file}: {error}") from error
