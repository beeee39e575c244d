"""The files in schemas/ are their models', and accept the examples."""

import json

import jsonschema
import pytest

from daydreamd.core.options import Dream
from daydreamd.experiments.config import Experiment
from tests.project.generate import SCHEMAS
from tests.support.checkout import ROOT, examples
from tests.support.yaml_text import from_yaml


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_schema_is_its_models(name):
    """`python -m tests.project.generate` writes them anew."""
    assert json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text()) == SCHEMAS[name]


def schema_of(name):
    return json.loads((ROOT / f"schemas/{name}-config.schema.json").read_text())


@pytest.mark.parametrize(
    ("name", "model", "page"), [("dream", Dream, "scheduling.md"), ("experiment", Experiment, "../contributing.md")]
)
def test_a_schema_is_its_models_and_accepts_the_docs_example(name, model, page):
    assert schema_of(name) == {"$schema": "https://json-schema.org/draft/2020-12/schema", **model.model_json_schema()}
    jsonschema.validate(from_yaml(examples(page, "yaml")[0]), schema_of(name))


@pytest.mark.parametrize("file", sorted(ROOT.glob("experiments/*/config.yaml")), ids=lambda file: file.parent.name)
def test_the_schema_accepts_each_experiment_and_no_mistyped_arm(file):
    config, validator = from_yaml(file.read_text()), jsonschema.Draft202012Validator(schema_of("experiment"))
    validator.validate(config)
    assert not any(validator.is_valid(config | {"arms": arms}) for arms in ({"B1": {"m": 1}}, {"B2": {"n": 1}}))
