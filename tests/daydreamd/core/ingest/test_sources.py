import json

import pytest

from daydream_assets.defs.dreams.resources import dream_options
from daydreamd.adapters import load_corpus, load_notes
from daydreamd.common.errors import DaydreamError
from daydreamd.core.options import Dream, read_config
from tests.daydreamd.core.ingest.notes import TEXT, linked, names
from tests.support.vaults import Writer, write

VAULT = {"path": "vault", "kind": "obsidian"}
GRAPH = {"path": "graph", "kind": "logseq", "exclude": ["b"]}


@pytest.fixture(autouse=True)
def folders(tmp_path):
    note = Writer().note
    for folder in ("vault", "graph"):
        write(tmp_path / folder, {"a.md": f"[[c]] {note(0)}", "b.md": note(1), "c.md": note(2), "d.md": note(3)})


def config(tmp_path, **options):
    return write(tmp_path, {"night.yaml": json.dumps(options)}) / "night.yaml"


@pytest.mark.parametrize("options", [VAULT | {"sources": [GRAPH]}, {"sources": [VAULT, GRAPH]}])
def test_each_source_has_its_own_rules_and_the_first_keeps_its_ids(tmp_path, options):
    corpus = load_notes(read_config(config(tmp_path, **options)).overridden({"exclude": ["d"]}))
    assert corpus[:3] == load_corpus("obsidian", tmp_path / "vault", ["d"])
    assert names(corpus[3:]) == ["graph/a.md", "graph/c.md"]
    assert linked(corpus, "graph/a.md") == {"graph/c.md"}
    assert list(dict(corpus.skipped)) == ["d.md", "graph/b.md", "graph/d.md"]


def test_a_night_pairs_across_sources_and_links_to_each(tmp_path, cli):
    file = config(tmp_path, **VAULT, sources=[GRAPH], exclude=["nothing"], backend="fake", embedder="none")
    result = cli("dream", "--config", file, "--json")
    assert any(sum(name.startswith("graph/") for name in pair) == 1 for pair in result.pairs)
    assert "[c](graph/c.md)" in (tmp_path / "morning.md").read_text()
    assert result.err.count("'nothing' held back no note") == 1


def test_a_vault_in_the_settings_has_sources(tmp_path, monkeypatch):
    monkeypatch.setenv("DAYDREAM_SETTINGS", str(config(tmp_path, vaults={"mine": VAULT | {"sources": [GRAPH]}})))
    assert "graph/a.md" in names(load_notes(dream_options("mine", {})))


def test_a_source_inside_another_has_to_be_excluded_there(tmp_path):
    inner = write(tmp_path / "vault/inner", {"a.md": TEXT, "own.md": TEXT})
    options = Dream(path=tmp_path / "vault", sources=[{"path": inner, "exclude": ["own"]}])
    with pytest.raises(DaydreamError, match="lies inside"):
        load_notes(options)
    assert names(load_notes(options.overridden({"exclude": ["inner"]})))[4:] == ["inner/a.md"]
