"""The examples in daydreamd's manual work as written."""

import re
import tomllib

from daydreamd.core.options import Options
from tests.support.checkout import ROOT, examples
from tests.support.vaults import Writer, write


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
