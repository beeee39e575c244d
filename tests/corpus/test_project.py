"""What ships beside the code, held to it."""

import json
import subprocess
import sys

import pytest

from daydream_assets.corpus.export.rows import ROWS
from daydream_assets.corpus.lineage import Lineage
from daydream_assets.corpus.options import FORMATS
from daydream_assets.corpus.output import pretty_json
from daydream_assets.corpus.records.record import TrainingRecord, json_schema
from daydream_assets.defs.settings import Settings
from tests.corpus.team import ROOT

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
SCHEMAS = {
    "record": json_schema(TrainingRecord),
    "lineage": DIALECT | Lineage.model_json_schema(),
    "settings": DIALECT | Settings.model_json_schema(),
    **{f"export-{name}": json_schema(ROWS[name]) for name in FORMATS},
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_schema_is_its_models(name):
    """`python -m tests.corpus.test_project` writes them anew."""
    assert json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text()) == SCHEMAS[name]


def test_imports_go_only_up_the_pipeline():
    program = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["label", "0", "--outcome", "accepted"], {"dagster", "githubkit", "dulwich", "polars"}),
        (["build"], {"dagster", "githubkit", "dulwich"}),
        (["reviewers"], {"dagster", "githubkit", "dulwich", "polars", "scipy"}),
        (["harvest", "--gh-spacing-sec", "0"], {"dagster", "polars"}),
    ],
)
def test_a_command_loads_only_what_it_needs(team, world, command, unwanted):
    world.review().session_id = "0"
    team.github.publish()
    program = "import sys; from daydream_assets import cli; assert not cli.run(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, "corpus", *command], text=True).split()
    assert not unwanted.intersection(loaded)


if __name__ == "__main__":
    for name, schema in SCHEMAS.items():
        (ROOT / "schemas" / f"{name}.schema.json").write_bytes(pretty_json(schema))
