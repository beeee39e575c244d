"""The dataset card, which tells `datasets` the files and types, and people how the labels were made."""

import io
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import jinja2
from msgspec import inspect
from ruamel.yaml import YAML

from daydream_assets.corpus.export.rows import ROWS
from daydream_assets.corpus.lineage import Counts
from daydream_assets.corpus.options import SPLITS, ExportOptions

FILE, AGENT_FILE = "README.md", "agent/README.md"
MARKER = "<!-- Written by daydream corpus export. -->"
DTYPES = {inspect.BoolType: "bool", inspect.IntType: "int64", inspect.DictType: "json"}


def cards(counts: Counts, options: ExportOptions, as_of: str) -> dict[str, bytes]:
    """By file name. `datasets` before 4.7 refuses a card that has the type `json` anywhere, so agent's is its own."""
    template = jinja2.Template(files(__package__).joinpath("card.md").read_text(encoding="utf-8"))
    text = template.render(counts=counts, as_of=as_of, options=options, rows=ROWS, splits=SPLITS)
    folders = {name: f"{name}/" for name in counts.rows}
    made = {FILE: _card(counts, folders, [name for name in folders if name != "agent"], text)}
    if "agent" in folders:
        made[AGENT_FILE] = _card(counts, {"agent": ""}, ["agent"], f"See [the export's card](../{FILE}).")
    return made


def _card(counts: Counts, folders: Mapping[str, str], typed: Iterable[str], text: str) -> bytes:
    def config(position: int, name: str) -> dict[str, Any]:
        data_files = [{"split": split, "path": f"{folders[name]}{split}.jsonl"} for split in counts.rows[name]]
        return {"config_name": name, "default": position == 0, "data_files": data_files}

    header, configs = io.StringIO(), [config(position, name) for position, name in enumerate(folders)]
    types = [{"config_name": name, "features": _features(inspect.type_info(ROWS[name]))} for name in typed]
    YAML().dump({"license": "other", "configs": configs} | ({"dataset_info": types} if types else {}), header)
    return f"---\n{header.getvalue()}---\n{MARKER}\n{text}\n".encode()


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
