"""`verify`, and `build --from-lineage`."""

import json

import pytest

from daydream_assets.demo.stories import answered, populate
from daydream_assets.times import now
from daydreamd.common.files import sha256_of


@pytest.fixture
def sessions(team, world):
    populate(world, ["acme/shop"], runs=8, seed=1)
    team.harvest()
    team.run("corpus", "export", "--out", "export")
    return list(team.build("--include-all-labels", "--stratify-by", "stack", "--max-stack-share", 0.25))


def edit_lineages(folder, change):
    for path in folder.glob("*lineage.json"):
        lineage = json.loads(path.read_text())
        change(lineage)
        path.write_text(json.dumps(lineage))


def forge(path):
    path.write_text('{"session_id": "forged"}\n')
    folder = next(parent for parent in path.parents if (parent / "lineage.json").exists())
    edit_lineages(folder, lambda doc: [each.update(sha256=sha256_of(folder / each["name"])) for each in doc["files"]])


@pytest.mark.parametrize("file", ["out/corpus.jsonl", "export/sft/train.jsonl"])
@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda path: path.write_bytes(path.read_bytes() + b" "), "has changed"),
        (lambda path: path.unlink(), "is missing"),
        (forge, "fails `required`"),
    ],
)
def test_verify_finds_any_change(team, sessions, file, change, says):
    folder = file.partition("/")[0]
    assert team.run("corpus", "verify", folder).status == 0
    change(team.root / file)
    result = team.run("corpus", "verify", folder)
    assert (result.status, says in result.out) == (1, True)


def test_verify_finds_an_added_file_an_edited_lineage_and_an_older_corpus(team, sessions):
    (team.root / "export/dpo/extra.jsonl").touch()
    edit_lineages(team.root / "export", lambda doc: doc.update(trajectory_set_hash="0"))
    assert len(team.run("corpus", "verify", "export").out.splitlines()) == 4
    team.run("corpus", "build", "--out", "out/second.jsonl")
    team.out.write_text("")
    assert team.run("corpus", "verify", "out").out == "corpus.jsonl has changed\n"
    assert "no lineage.json" in team.run("corpus", "verify", "archive").err


def test_verify_finds_an_edited_time_and_an_export_that_was_built_over(team, sessions):
    edit_lineages(team.out.parent, lambda doc: doc.update(as_of="2020-01-01T00:00:00+00:00"))
    assert "lineage.json has been edited" in team.run("corpus", "verify", "out").out
    team.run("corpus", "build", "--out", "export/corpus.jsonl")
    (team.root / "export/sft/train.jsonl").write_text("")
    assert team.run("corpus", "verify", "export").out == "sft/train.jsonl has changed\n"


def test_a_lineage_gives_the_same_bytes_again(team, world, sessions):
    original = team.out.read_bytes()
    answered(world.review(), True).merge().archived_at = now()
    team.harvest()
    team.run("corpus", "label", sessions[0], "--outcome", "unknown")
    team.out.unlink()
    assert team.run("corpus", "build", "--from-lineage", "out/lineage.json").status == 0
    assert (
        team.run("corpus", "build", "--from-lineage", "out/corpus.lineage.json", "--out", "data/daydream.jsonl").status
        == 0
    )
    assert team.out.read_bytes() == (team.root / "data/daydream.jsonl").read_bytes() == original
    assert team.run("corpus", "build", "--from-lineage", "out/lineage.json", "--repo", "a/b").status == 2


def test_a_lineage_that_cannot_be_met_names_the_difference_and_replaces_nothing(team, sessions):
    original = {path: path.read_bytes() for path in team.out.parent.iterdir()}
    (team.archive / "runs" / sessions[0] / "review-output.md").write_text("Rewritten.")
    result = team.run("corpus", "build", "--from-lineage", "out/lineage.json")
    assert (result.status, f"{sessions[0]}: differs in review_output" in result.err) == (1, True)
    (team.archive / "exclusion.txt").write_text("acme/shop")
    assert "More runs are dropped by excluded" in team.run("corpus", "build", "--from-lineage", "out/lineage.json").err
    assert {path: path.read_bytes() for path in team.out.parent.iterdir()} == original
