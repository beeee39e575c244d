"""Our labels live in a file of their own, whatever index Daydream keeps."""

import shutil

import pytest

from daydream_assets.archive import Archive
from daydream_assets.demo.stories import answered
from daydream_assets.options import ArchiveOptions
from tests.support.checkout import ROOT
from tests.support.github.index import add_to_index
from tests.support.team import OUR_FILE, read_jsonl

RELEASED = ROOT / "tests/stored/0.1.0/observations.jsonl"
GONE_IN_9 = ("outcome_labels", "labeled_at", "rubric_json", "composite_reward", "has_posterior", "grounding_rate")
BY_DAYDREAM = (
    "INSERT INTO label_observations (session_id, observed_at, labels, labeler_version, source) "
    """VALUES (?, ?, '["rejected"]', 'human', 'human')"""
)


def version_7(team):
    pass


def version_8(team):
    team.sql("ALTER TABLE label_observations ADD COLUMN policy TEXT NOT NULL DEFAULT 'none'")
    team.sql("PRAGMA user_version = 8")


def version_9(team):
    team.sql("DROP TABLE label_observations")
    team.sql("DROP INDEX idx_runs_outcome")
    for column in GONE_IN_9:
        team.sql(f"ALTER TABLE runs DROP COLUMN {column}")
    team.sql("PRAGMA user_version = 9")


def no_index(team):
    for path in team.archive.glob("index.db*"):
        path.unlink()


def hub_download(team):
    no_index(team)
    for folder in (team.archive / "runs").iterdir():
        folder.rename(team.archive / folder.name)
    (team.archive / "runs").rename(team.archive / "not-a-run")


def opened(team):
    return Archive(ArchiveOptions(archive_dir=str(team.archive)))


@pytest.fixture
def pair(team, world):
    """The first run does not know its pull request or its base commit."""
    unlinked = answered(world.review(manifest={"code_context": {"base_sha": None}}), True, linked=False).merge()
    other = answered(world.review(), True).merge()
    team.github.publish()
    return unlinked, other


@pytest.mark.parametrize("layout", [version_7, version_8, version_9, no_index, hub_download])
def test_every_layout_works_and_losing_the_index_and_cache_loses_nothing(team, pair, layout):
    unlinked, other = pair
    layout(team)
    assert team.harvest(publish=False)["annotated"] == 2
    team.label(other, "rejected")
    records = team.build("--include-all-labels")
    assert {key: each["outcome_label"] for key, each in records.items()} == {
        unlinked.session_id: "accepted",
        other.session_id: "rejected",
    }
    assert (team.archive / "index.db").exists() == (layout not in (no_index, hub_download))
    no_index(team)
    shutil.rmtree(team.cache)
    assert team.build("--include-all-labels") == records
    run = opened(team).find(unlinked.session_id)
    assert (run.pull, run.base_sha) == (("acme/shop", unlinked.pull.number), unlinked.base)
    assert team.harvest(publish=False)["skipped"] == 2


def test_an_index_that_holds_no_labels_is_not_touched(team, world, pair):
    version_9(team)
    before = (team.archive / "index.db").read_bytes()
    unindexed = answered(world.review(), True).merge()
    team.github.publish(index=False)
    team.harvest(publish=False)
    team.label(unindexed, "accepted")
    assert (len(team.build()), (team.archive / "index.db").read_bytes()) == (3, before)


def test_an_index_made_anew_gets_every_label_and_link_again(team, pair):
    team.harvest()
    team.label(pair[1], "rejected")
    queries = ("SELECT * FROM label_observations ORDER BY observed_at", "SELECT * FROM runs ORDER BY session_id")
    before = [team.sql(query) for query in queries]
    no_index(team)
    add_to_index(team.archive, [])
    assert team.harvest(publish=False)["skipped"] == 2
    assert [team.sql(query) for query in queries] == before


def test_what_a_release_kept_in_the_index_comes_over_whole(team, pair):
    rows = read_jsonl(RELEASED)
    for row in rows:
        marks = ", ".join("?" * len(row))
        team.sql(f"INSERT INTO label_observations ({', '.join(row)}) VALUES ({marks})", *row.values())
    team.sql("UPDATE runs SET pr_repo = 'acme/shop', pr_number = 77 WHERE session_id = ?", pair[0].session_id)
    before = list(opened(team).observations())
    assert (len(before), (team.archive / OUR_FILE).exists()) == (len(rows), False)
    team.label(pair[1], "unknown")
    no_index(team)
    after = list(opened(team).observations())
    after.remove(max(after, key=lambda row: row.observed_at))
    assert after == before
    assert opened(team).find(pair[0].session_id).pull == ("acme/shop", 77)


def test_a_label_that_daydream_wrote_counts_at_once_and_is_kept(team, pair):
    team.harvest()
    team.sql(BY_DAYDREAM, pair[0].session_id, "2026-02-01T00:00:00+00:00")
    assert list(team.build()) == [pair[1].session_id]
    team.harvest()
    no_index(team)
    assert list(team.build()) == [pair[1].session_id]


def test_a_position_among_the_rows_of_the_index_hides_no_label(team, pair):
    team.label(pair[0], "accepted")
    found = opened(team).people_labelled_since(1_000_000)
    assert list(found) == [pair[0].session_id]
    assert opened(team).people_labelled_since(max(found.values())) == {}
    team.sql(BY_DAYDREAM, pair[1].session_id, "2020-01-01T00:00:00+00:00")
    assert list(opened(team).people_labelled_since(max(found.values()))) == [pair[1].session_id]


def test_a_dry_harvest_and_a_build_add_no_file_to_the_archive(team, pair):
    before = set(team.archive.iterdir())
    team.harvest("--dry-run")
    team.build("--include-all-labels")
    assert set(team.archive.iterdir()) == before


@pytest.mark.parametrize("command", ["harvest", "mine acme/shop", "label {} --outcome rejected", "build", "explain {}"])
def test_a_later_releases_file_is_refused_and_nothing_is_written(team, world, pair, command):
    def files():
        return {path: path.read_bytes() for path in team.archive.rglob("*") if path.is_file()}

    team.harvest()
    answered(world.review(), True).merge()
    team.github.publish()
    assert team.our_sql("PRAGMA user_version") == [{"user_version": 1}]
    team.our_sql("PRAGMA user_version = 2")
    before, result = files(), team.run("corpus", *command.format(pair[0].session_id).split())
    assert (result.status, f"{OUR_FILE} is from a later release: it has format 2" in result.err) == (1, True)
    assert files() == before


def test_an_archive_can_be_started_where_there_is_none(tmp_path):
    options = ArchiveOptions(archive_dir=str(tmp_path / "new/archive"))
    Archive(options, create=True)
    assert (Archive(options).session_ids(), (tmp_path / "new/archive/index.db").exists()) == ([], False)
