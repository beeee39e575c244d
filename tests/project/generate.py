"""Writes the files that are made from the code: `python -m tests.project.generate`."""

from daydream_assets.corpus.export.rows import ROWS
from daydream_assets.corpus.lineage import Lineage
from daydream_assets.corpus.options import FORMATS
from daydream_assets.corpus.output import pretty_json
from daydream_assets.corpus.records.record import TrainingRecord, json_schema
from daydream_assets.defs.settings import Settings
from daydreamd.core.options import Dream
from daydreamd.experiments.config import Experiment
from tests.project.commands_page import COMMANDS, commands_page
from tests.support.checkout import ROOT

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
SCHEMAS = {
    "record": json_schema(TrainingRecord),
    "lineage": DIALECT | Lineage.model_json_schema(),
    "settings": DIALECT | Settings.model_json_schema(),
    "dream-config": DIALECT | Dream.model_json_schema(),
    "experiment-config": DIALECT | Experiment.model_json_schema(),
    **{f"export-{name}": json_schema(ROWS[name]) for name in FORMATS},
}


if __name__ == "__main__":
    COMMANDS.write_text(commands_page(), encoding="utf-8")
    for name, schema in SCHEMAS.items():
        (ROOT / "schemas" / f"{name}.schema.json").write_bytes(pretty_json(schema))
