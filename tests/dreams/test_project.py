"""What ships beside the code, held to it."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml

from daydreamd.common.storage import digest
from daydreamd.core.options import Dream, Options
from daydreamd.experiments.config import Experiment
from tests.dreams.vaults import Writer, write

ROOT = Path(__file__).parents[2]
# A changed prompt needs a new version in its header, and a new line here. Lines are never edited.
PROMPTS = {
    ("critic", 1): "1e09d70c536b64f0",
    ("judge", 1): "552f62600b67fb3f",
    ("judge_change", 1): "87a315b90c834b89",
    ("judge_match", 1): "3d4e73529f6682e1",
    ("generate", 1): "89182e09877342c7",
    ("cards", 1): "8b426eb0d0d7b674",
    ("critic_single", 1): "87694c87f5f5689f",
    ("generate_pair", 1): "14a7fe0ff405a400",
    ("generate_single", 1): "aa9193dde8eeaea2",
    ("generate_single_strict", 1): "87f93fb1ea31425a",
    ("dream", 1): "bef088bb7ed1c36d",
    ("dream_critic", 1): "88224cf9eeb79021",
    ("gists", 1): "8670faae6fe01556",
    ("scout", 1): "acd48007af2a4c36",
    ("match_gold", 1): "ca8b1c08ca563e23",
}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/daydreamd" / page).read_text(), re.DOTALL)


def test_a_prompt_changes_only_with_its_version():
    for file in (ROOT / "prompts").glob("*.md"):
        text = file.read_text(encoding="utf-8")
        version = re.match(rf"<!-- prompt: {file.stem} \| version: (\d+) \| role: .+ \| model: .+ -->\n", text)[1]
        assert PROMPTS.get((file.stem, int(version))) == digest(text)[:16], file.name


def schema_of(name):
    return json.loads((ROOT / f"schemas/{name}-config.schema.json").read_text())


@pytest.mark.parametrize(
    ("name", "model", "page"), [("dream", Dream, "scheduling.md"), ("experiment", Experiment, "../contributing.md")]
)
def test_a_schema_is_its_models_and_accepts_the_docs_example(name, model, page):
    assert schema_of(name) == {"$schema": "https://json-schema.org/draft/2020-12/schema", **model.model_json_schema()}
    jsonschema.validate(yaml.safe_load(examples(page, "yaml")[0]), schema_of(name))


@pytest.mark.parametrize("file", sorted(ROOT.glob("experiments/*/config.yaml")), ids=lambda file: file.parent.name)
def test_the_schema_accepts_each_experiment_and_no_mistyped_arm(file):
    config, validator = yaml.safe_load(file.read_text()), jsonschema.Draft202012Validator(schema_of("experiment"))
    validator.validate(config)
    assert not any(validator.is_valid(config | {"arms": arms}) for arms in ({"B1": {"m": 1}}, {"B2": {"n": 1}}))


def test_every_option_is_documented():
    page = (ROOT / "docs/daydreamd/nights.md").read_text()
    assert [name for name in Options.model_fields if not re.search(f"`--(no-)?{name.replace('_', '-')}", page)] == []


def test_the_docs_plugin_works_as_written(cli, tmp_path, monkeypatch):
    groups = tomllib.loads(examples("extending.md", "toml")[0])["project"]["entry-points"]
    declared = [f"[{group}]\n{name} = {target}" for group, points in groups.items() for name, target in points.items()]
    package = {
        "daydreamd_plain.py": examples("extending.md", "python")[0],
        "daydreamd_plain-1.dist-info/METADATA": "Name: daydreamd-plain\nVersion: 1",
        "daydreamd_plain-1.dist-info/entry_points.txt": "\n".join(declared),
    }
    monkeypatch.syspath_prepend(write(tmp_path / "site", package))
    note = Writer().note
    notes = write(tmp_path / "notes", {"a.txt": note(0), "b.txt": note(1), "Passwords.txt": note(2)})
    result = cli("dream", notes, "--kind", "text", "--backend", "sceptic", "--embedder", "none", "--json")
    assert result.pairs == [{"a.txt", "b.txt"}]
    assert (result.rows[0]["status"], result.rows[0]["usage"][0]["model_id"]) == ("none", "sceptic-1")


def test_the_docs_way_to_call_a_backend_runs(capsys):
    exec(examples("backends.md", "python")[0])
    assert capsys.readouterr().out == "NONE 0.0\n"


def test_the_command_starts_without_the_heavy_libraries():
    program = "import sys, daydreamd.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"dagster", "daydream_assets", "numpy", "httpx", "anthropic", "bs4"}.intersection(loaded)


def test_a_backend_whose_extra_is_missing_gives_the_install_command(cli, vault, monkeypatch):
    monkeypatch.delitem(sys.modules, "daydreamd.backends.providers.anthropic", raising=False)
    monkeypatch.setitem(sys.modules, "anthropic", None)
    assert "uv sync --extra anthropic" in cli("dream", vault, "--backend", "anthropic").err
