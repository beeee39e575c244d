"""YAML files that people write, checked against a model."""

from collections.abc import Callable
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
        raise DaydreamError(f"In {source}, {problems(error)}") from error


def problems(error: ValidationError, spell: Callable[[str], str] = str) -> str:
    """Pydantic's complaints on one line, each naming its option."""
    complaints = ((".".join(map(str, e["loc"])), e["msg"].removeprefix("Value error, ")) for e in error.errors())
    return "; ".join(f"{spell(name)}: {message}" if name else message for name, message in complaints)


def read_yaml(file: Path) -> Any:
    from ruamel.yaml import YAML  # unlike PyYAML, it refuses a second `exclude:` that would hide the first
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe").load(read_text(file)) or {}
    except (OSError, YAMLError, RecursionError) as error:
        raise DaydreamError(f"Cannot read {file}: {error}") from error
