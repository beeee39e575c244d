"""Bad input gets a message that names the cause, and oddly saved input gives the clean result."""

import json
import os
import resource
import shutil

import pytest

from daydream_assets.demo.stories import answered
from tests.support.team import HARVEST

READ_BY_HARVEST = ["manifest.json", "findings.json", "deep/merged-items.json", "recommended.patch"]


@pytest.fixture
def pair(team, world):
    """A run to spoil, and one that must not suffer for it."""
    reviews = [world.review().open_pull().post(0, 1).fix(0, 1).merge() for _ in range(2)]
    team.github.publish()
    return reviews


@pytest.mark.parametrize("command", [["harvest"], ["build"], ["label", "a", "--outcome", "accepted"], ["explain", "a"]])
def test_no_archive(team, command):
    result = team.run("corpus", *command, "--archive-dir", "missing")
    assert (result.status, f"no Daydream archive at {team.root / 'missing'}" in result.err) == (1, True)
    assert not (team.root / "missing").exists()


def test_an_index_that_is_no_database_is_left_alone(team, pair):
    (team.archive / "index.db").write_text("not a database, " * 100)
    result = team.run(*HARVEST)
    assert (result.status, f"Cannot use {team.archive / 'index.db'}" in result.err) == (1, True)
    assert (team.archive / "index.db").read_text() == "not a database, " * 100


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--max-stack-share", 0], "--max-stack-share"),
        (["--max-stack-share", 1.5], "--max-stack-share"),
        (["--min-grounding", "nan"], "--min-grounding"),
        (["--min-reward", "lots"], "--min-reward"),
        (["--stratify-by", "repo"], "--stratify-by"),
        (["--label", "good"], "'good' is not one of accepted"),
        (["--label", "accepted", "--include-all-labels"], "conflict"),
        (["--as-of", "01/02/2026"], "ISO 8601"),
        (["--repo", "shop"], "OWNER/REPO"),
        (["--colour"], "--colour"),
    ],
)
def test_a_bad_option_keeps_the_last_build(team, pair, options, says):
    team.build("--include-all-labels")
    before = {path: path.read_bytes() for path in team.out.parent.iterdir()}
    result = team.run("corpus", "build", "--out", team.out, *options)
    assert (result.status, says in result.err) == (2, True), result.err
    assert {path: path.read_bytes() for path in team.out.parent.iterdir()} == before


@pytest.mark.parametrize("out", ["out/schema.json", "out/lineage.json", "archive"])
def test_the_corpus_needs_a_file_name_of_its_own(team, pair, out):
    result = team.run("corpus", "build", "--out", out)
    assert result.status != 0
    assert "daydream.jsonl" in result.err


def test_one_of_the_reviewers_commands_is_answered_by_saying_so(team):
    result = team.run("--review", "src/")
    assert (result.status, "it is not the reviewer" in result.err) == (2, True)


def test_a_list_line_that_cannot_be_read_stops_the_build(team, pair):
    (team.archive / "exclusion.txt").write_text("acme/one\nacme/two, acme/shop\n")
    result = team.run("corpus", "build")
    assert (result.status, "exclusion.txt, line 2" in result.err) == (1, True)


@pytest.mark.parametrize("name", READ_BY_HARVEST)
def test_a_file_cut_short_fails_its_run_until_it_is_mended(team, pair, name):
    spoiled, sound = pair
    path = team.folder(spoiled) / name
    whole = path.read_bytes()
    path.write_bytes(whole[:-120])
    assert name in team.harvest()["failures"][spoiled.session_id]
    assert team.labels() == {sound.session_id: "accepted"}
    path.write_bytes(whole)
    team.harvest()
    assert team.labels() == {each.session_id: "accepted" for each in pair}


def leads_out(path):
    outside = path.parents[3] / "outside"
    path.rename(outside)
    path.symlink_to(outside)


@pytest.mark.parametrize("name", ["manifest.json", "trajectory.json"])
@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (os.remove, "is missing"),
        (lambda path: path.write_text(""), "does not parse"),
        (lambda path: path.write_text("[1]"), "does not parse"),
        (lambda path: path.write_bytes(b'{"status": "\xff", "steps": [{"source": "\xff"}]}'), "does not parse"),
        (lambda path: (path.unlink(), os.mkfifo(path)), "is missing"),
        (leads_out, "leads out of the archive"),
    ],
)
def test_a_damaged_run_is_dropped_and_counted(team, pair, name, spoil, says):
    spoiled, sound = pair
    team.harvest()
    team.build()
    spoil(team.folder(spoiled) / name)
    assert (list(team.build()), team.summary["dropped"]) == ([sound.session_id], {"damaged": 1})
    assert says in team.summary["failures"][spoiled.session_id]


def test_limits_on_size_and_nesting_hold_under_a_memory_cap(team, pair):
    huge, deep = pair
    os.truncate(team.folder(huge) / "findings.json", 8 << 30)
    (team.folder(deep) / "findings.json").write_text('{"other": ' + "[" * 5_000_000)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    assert team.finish(*HARVEST, preexec_fn=cap).json["failures"] == {
        huge.session_id: "findings.json is over the limit of 32 MB",
        deep.session_id: "findings.json is nested too deeply",
    }


@pytest.mark.parametrize(
    "save",
    [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.rstrip(b"\n")],
    ids=["byte-order mark", "CRLF", "no last line end"],
)
def test_oddly_saved_files_give_the_clean_result(team, pair, save):
    team.harvest()
    clean = team.build()
    for path in (team.archive / "runs").rglob("*.*"):
        path.write_bytes(save(path.read_bytes()) + (b"\n" if path.suffix == ".md" and not save(b"\n") else b""))
    assert team.harvest("--refresh")["skipped"] == 2
    assert team.build() == clean


def test_odd_unicode_is_no_damage(team, pair):
    review, text = pair[0], "line\u2028break\x85here 境界"
    (team.folder(review) / "review-output.md").write_text(text, encoding="utf-8")
    team.edit(review, "trajectory.json", lambda doc: doc["steps"][1].update(reasoning_content="half \ud83d of one"))
    team.edit(review, "findings.json", lambda doc: doc["findings"][0].update(title="\x1b[2J half \ud83d"))
    team.edit(review, "manifest.json", lambda doc: doc["metrics"].update(coverage_ratio=float("nan")))
    assert team.harvest()["errors"] == 0
    assert team.build()[review.session_id]["review_output"] == text
    assert "\x1b" not in team.run("corpus", "explain", review.session_id).out


@pytest.mark.parametrize("session_id", ["../../outside", "acme/api", "{root}/outside", ".."])
def test_a_session_id_cannot_leave_the_archive(team, pair, session_id):
    spoiled, sound = pair
    outside = shutil.move(team.folder(spoiled), team.root / "outside")
    before, session_id = (outside / "manifest.json").read_bytes(), session_id.format(root=team.root)
    changes = "session_id = ?, archive_path = ?, base_sha = NULL"
    team.sql(f"UPDATE runs SET {changes} WHERE session_id = ?", session_id, str(outside), spoiled.session_id)
    assert "not a plain folder name" in team.harvest()["failures"][session_id]
    assert list(team.build("--include-all-labels")) == [sound.session_id]
    assert (outside / "manifest.json").read_bytes() == before


@pytest.mark.parametrize("linked", [True, False])
def test_a_folder_outside_the_archive_is_not_read(team, pair, linked):
    spoiled, sound = pair
    outside = shutil.move(team.folder(spoiled), team.root / "outside")
    team.sql("UPDATE runs SET archive_path = ? WHERE session_id = ?", str(outside), spoiled.session_id)
    if linked:
        team.folder(spoiled).symlink_to(outside)
    assert list(team.harvest()["failures"]) == [spoiled.session_id]
    assert list(team.build("--include-all-labels")) == [sound.session_id]


@pytest.mark.parametrize("name", ["../../escape", "acme/..", 'a") { x } #/b', "/etc/passwd/x"])
def test_a_repository_name_cannot_leave_its_folder_or_its_query(team, world, name):
    spoiled = world.review(manifest={"pr": {"repo": name, "number": 1}})
    sound = answered(world.review(), True).merge()
    assert "not a repository name" in team.harvest()["failures"][spoiled.session_id]
    assert team.labels() == {sound.session_id: "accepted"}
    assert json.dumps(name)[1:-1] not in "".join(team.github.queries)


@pytest.mark.parametrize("column", ["labels", "observed_at", "valid_at"])
def test_an_observation_that_is_not_valid_is_named(team, pair, column):
    team.harvest()
    team.sql_on_both(f"UPDATE label_observations SET {column} = 'nonsense' WHERE session_id = ?", pair[0].session_id)
    result = team.run("corpus", "build")
    assert (result.status, f"An observation of {pair[0].session_id} is not valid" in result.err) == (1, True)


def test_a_range_of_lines_and_a_null_verdict_are_no_damage(team, pair):
    team.edit(pair[0], "deep/merged-items.json", lambda doc: doc["items"][0].update(line="7-8"))
    team.edit(pair[0], "deep/recommendation-verdicts.json", lambda doc: doc["verdicts"].append(None))
    team.harvest()
    assert (team.latest(pair[0])["label"], team.latest(pair[0])["composite_reward"]) == ("accepted", 1.0)


def test_a_patch_whose_lines_run_together_is_not_taken_for_no_fix(team, pair):
    patch = team.folder(pair[0]) / "recommended.patch"
    patch.write_bytes(patch.read_bytes().replace(b"\n", b"\r"))
    assert team.harvest()["failures"] == {pair[0].session_id: "recommended.patch is not a whole patch"}
