"""A build or an export replaces only its own files, and only with what was asked for."""

import json

import pytest

from daydream_assets.demo.stories import answered
from tests.support.team import read_jsonl


@pytest.fixture
def review(team, world):
    review = answered(world.review(), True).merge()
    team.harvest()
    return review


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["schema.json", "lineage.json", "corpus.lineage.json"])
def test_a_build_refuses_to_replace_a_users_file(team, review, name):
    team.out.parent.mkdir()
    for content in (b'{"properties": {"name": {}}}', b"[1]", b"\xff not JSON"):
        team.out.with_name(name).write_bytes(content)
        for options in ([], ["--emit-schema-only"], ["--label", "unknown"]):
            result = team.run("corpus", "build", "--out", team.out, *options)
            assert (result.status, f"{name} is not from a build" in result.err) == (1, True)
            assert contents(team.out.parent) == {team.out.with_name(name): content}


def test_the_files_of_daydreams_own_build_are_replaced(team, review):
    team.out.parent.mkdir()
    team.out.with_name("schema.json").write_text('{"properties": {"trajectory_ref": {}}}')
    team.out.with_name("lineage.json").write_text('{"trajectory_set_hash": "0"}')
    team.build()
    assert team.run("corpus", "verify", team.out.parent).status == 0


@pytest.mark.parametrize(("command", "out"), [("build", "out/a.jsonl"), ("export", "out"), ("report", "out/a.html")])
def test_a_repository_that_matches_no_run_replaces_nothing(team, review, command, out):
    assert team.run("corpus", command, "--out", out, "--repo", "acme/shop").status == 0
    before = contents(team.root / "out")
    result = team.run("corpus", command, "--out", out, "--repo", "acme/shop", "--repo", "acme/shpo")
    assert (result.status, contents(team.root / "out")) == (1, before)
    assert "--repo acme/shpo matches no run" in result.err
    assert "Did you mean acme/shop?" in result.err


@pytest.mark.parametrize("options", [["--label", "unknown"], ["--format", "dpo"], ["--max-chars", 1]])
def test_an_empty_export_replaces_nothing(team, review, options):
    team.run("corpus", "export", "--out", "out")
    before = contents(team.root / "out")
    result = team.run("corpus", "export", "--out", "out", *options)
    assert (result.status, "no rows to export" in result.err, "Wrote" in result.out) == (0, True, False)
    assert contents(team.root / "out") == before != {}


def test_only_agent_rows_need_a_trajectory(team, review):
    whole = team.run("corpus", "export", "--out", "out", "--json").json["rows"]
    findings = read_jsonl(next(team.root.glob("out/findings/*.jsonl")))
    (team.folder(review) / "trajectory.json").unlink()
    summary = team.run("corpus", "export", "--out", "out", "--json").json
    assert summary["rows"] | {"agent": whole["agent"]} == whole != summary["rows"]
    assert read_jsonl(next(team.root.glob("out/findings/*.jsonl"))) == findings
    assert "trajectory.json is missing" in summary["failures"][review.session_id]


def test_each_corpus_has_a_lineage_of_its_own(team, review):
    lineages = {"corpus.v1": "corpus.v1", "corpus.v2": "corpus.v2", "corpus.jsonl": "corpus", "a.b.jsonl": "a.b"}
    for name in lineages:
        assert team.run("corpus", "build", "--out", f"out/{name}").status == 0
    for name, stem in lineages.items():
        assert json.loads((team.root / f"out/{stem}.lineage.json").read_text())["files"][0]["name"] == name
    assert team.run("corpus", "verify", "out", "--json").json == {"files": 5, "faults": []}


@pytest.mark.parametrize(
    ("first", "second"),
    [(("build", "--out", "out/a.jsonl"), "out/a"), (("export", "--out", "out"), "out/export.jsonl")],
)
def test_a_name_whose_lineage_is_taken_is_refused(team, review, first, second):
    team.run("corpus", *first)
    before, result = contents(team.root / "out"), team.run("corpus", "build", "--out", second)
    assert (result.status, "choose another name" in result.err, contents(team.root / "out")) == (1, True, before)


def test_a_lineage_under_its_earlier_name_goes_when_its_corpus_is_built_again(team, review):
    team.run("corpus", "build", "--out", "out/corpus.v1")
    (team.root / "out/corpus.v1.lineage.json").rename(team.root / "out/corpus.lineage.json")
    team.run("corpus", "build", "--out", "out/corpus.v2")
    assert (team.root / "out/corpus.lineage.json").exists()
    team.label(review, "rejected")
    team.run("corpus", "build", "--out", "out/corpus.v1", "--include-all-labels")
    assert team.run("corpus", "verify", "out", "--json").json == {"files": 3, "faults": []}
