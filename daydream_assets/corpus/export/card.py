"""The dataset card, which tells `datasets` the files and types, and people how the labels were made."""

import io
from importlib.resources import files
from typing import Any

import jinja2
from msgspec import inspect
from ruamel.yaml import YAML

from daydream_assets.corpus.export.rows import ROWS
from daydream_assets.corpus.export.splits import SPLITS
from daydream_assets.corpus.lineage import Counts
from daydream_assets.corpus.options import ExportOptions

FILE = "README.md"
MARKER = "<!-- Written by daydream corpus export. -->"
DTYPES = {inspect.BoolType: "bool", inspect.IntType: "int64", inspect.DictType: "json"}


def card(counts: Counts, options: ExportOptions, as_of: str) -> bytes:
    header = io.StringIO()
    YAML().dump(_header(counts), header)
    template = jinja2.Template(files(__package__).joinpath("card.md").read_text(encoding="utf-8"))
    text = template.render(
        counts=counts, as_of=as_of, formats=options.formats(), split_by=options.split_by, rows=ROWS, splits=SPLITS
    )
    return f"---\n{header.getvalue()}---\n{MARKER}\n{text}\n".encode()


def _header(counts: Counts) -> dict[str, Any]:
    def config(position: int, name: str) -> dict[str, Any]:
        data_files = [{"split": split, "path": f"{name}/{split}.jsonl"} for split in counts.rows[name]]
        return {"config_name": name, "default": position == 0, "data_files": data_files}

    return {
        "license": "other",
        "configs": [config(position, name) for position, name in enumerate(counts.rows)],
        "dataset_info": [
            {"config_name": name, "features": _features(inspect.type_info(ROWS[name]))} for name in counts.rows
        ],
    }


def _features(kind: inspect.Type) -> Any:
    if isinstance(kind, inspect.UnionType):
        return _features(next(each for each in kind.types if not isinstance(each, inspect.NoneType)))
    if not isinstance(kind, inspect.StructType):
        return DTYPES.get(type(kind), "string")
    return [
        {"name": field.name, "list": _features(field.type.item_type)}
        if isinstance(field.type, inspect.ListType)
        else {"name": field.name, "dtype": _features(field.type)}
        for field in kind.fields
    ]
