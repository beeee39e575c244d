"""YAML to and from text."""

import io

from ruamel.yaml import YAML


def from_yaml(text):
    return YAML(typ="safe").load(text)


def to_yaml(data):
    """In the order given."""
    YAML().dump(data, text := io.StringIO())
    return text.getvalue()
