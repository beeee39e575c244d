"""The harvest command: its options, its token, its clones and what it writes."""

import json
import shutil
import time
from itertools import pairwise

import pytest

from daydream_assets.demo.stories import answered, populate
from daydream_assets.harvest.github.server import Server
from tests.support.github.server import GitHub
from tests.support.team import HARVEST, TOKEN


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_summary_is_one_object_of_counts(team, world):
    populate(world, ["acme/shop"], runs=3, seed=1)
    team.github.publish()
    assert team.run("corpus", "harvest", "--gh-spacing-sec", 0).json == {
        "considered": 3,
        "annotated": 3,
        "would_annotate": 0,
        "skipped": 0,
        "errors": 0,
        "aborted": 0,
        "not_visible": 0,
        "not_reached": 0,
        "others_updated": 0,
    }


def test_a_dry_run_leaves_the_archive_alone(team, world):
    review = answered(world.review(manifest={"code_context": {"base_sha": None}}), True, linked=False).merge()
    team.github.publish(index=False)
    before = contents(team.archive)
    summary = team.harvest("--dry-run", publish=False)
    assert (summary["would_annotate"], summary["annotated"], contents(team.archive)) == (1, 0, before)
    assert team.harvest(publish=False)["annotated"] == 1
    assert team.our_sql("SELECT pr_number, base_sha FROM runs") == [{"pr_number": 1, "base_sha": review.base}]


def test_a_session_prefix_is_plain_text(team, world):
    first, _ = world.review(), world.review()
    assert [team.harvest("--session", prefix)["considered"] for prefix in ("%", "_", "*", first.session_id[:6])] == [
        0,
        0,
        0,
        1,
    ]


def test_requests_are_spaced(team, world, github):
    answered(world.review(), True, linked=False).merge()
    github.publish()
    times = []
    github.api_fault = lambda _: times.append(time.monotonic())
    team.run("corpus", "harvest", "--gh-spacing-sec", 0.05)
    assert len(times) == 3
    assert all(later - earlier >= 0.05 for earlier, later in pairwise(times))


@pytest.mark.parametrize("happens", [lambda r: r.open_pull().post(0), lambda r: answered(r, True).merge(), lambda r: r])
def test_a_missing_base_commit_is_filled_in(team, world, happens):
    answered(world.review(), True).merge()
    review = happens(world.review(manifest={"code_context": {"base_sha": None}}))
    answered(world.review(), True).merge()
    team.harvest()
    manifest = json.loads((team.folder(review) / "manifest.json").read_text())
    assert manifest["code_context"]["base_sha"] == review.base
    assert team.sql("SELECT base_sha FROM runs WHERE session_id = ?", review.session_id) == [{"base_sha": review.base}]
    assert team.harvest()["annotated"] == 0


def test_a_clone_is_fetched_before_use_and_holds_no_token(team, world):
    review = world.review()
    team.harvest("--repo-clone-root", team.root / "clones")
    review.fix(0, 1)
    team.harvest("--repo-clone-root", team.root / "clones")
    assert [row["label"] for row in team.observations(review)] == [None, "accepted"]
    kept = contents(team.root / "clones") | contents(team.cache) | contents(team.archive)
    assert any(path.suffix == ".pack" for path in kept)
    assert not any(TOKEN.encode() in content for content in kept.values())


def test_a_checkout_is_only_read_and_needs_no_token(team, world, github, monkeypatch):
    local = world.review(manifest={"git": {"source_path": str(team.root / "checkouts/acme/shop")}}).fix(0, 1)
    nowhere = world.review(manifest={"git": dict.fromkeys(("remote_url", "source_path", "repo_slug"), "[REDACTED]")})
    on_github = answered(world.review(), True).merge()
    github.publish()
    before = contents(checkout := team.checkout())
    monkeypatch.delenv("GH_TOKEN")
    result = team.run(*HARVEST)
    assert team.labels() == {local.session_id: "accepted", nowhere.session_id: None}
    assert list(result.json["failures"]) == [on_github.session_id]
    assert "gh auth login" in result.err
    assert (contents(checkout), github.authorizations) == (before, [])
    assert team.run(*HARVEST, "--strict").status == 1


def test_the_token_comes_from_the_environment_or_gh(team, world, github, monkeypatch):
    world.review().open_pull()
    gh = team.root / "bin" / "gh"
    gh.write_text('#!/bin/sh\necho "gh-for-$4"\n')
    gh.chmod(0o755)
    monkeypatch.setenv("GITHUB_TOKEN", "second")
    tokens = []
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "NOTHING"):
        team.harvest()
        tokens.append(github.authorizations[-1].split()[1])
        monkeypatch.delenv(name, raising=False)
    assert tokens == [TOKEN, "second", f"gh-for-127.0.0.1:{github.server_port}"]


def test_another_host_never_gets_the_token(team, github):
    with GitHub(team.root / "elsewhere") as other:
        other.world.archive = team.archive
        review = other.world.review().fix(0, 1)
        other.publish()
        team.harvest()
    assert team.latest(review)["label"] == "accepted"
    assert (set(other.authorizations), github.authorizations) == ({None}, [])


@pytest.mark.parametrize(
    "remote", ["git@127.0.0.1:Acme/Shop.git", "ssh://git@127.0.0.1:22/acme/shop", "work:acme/shop"]
)
def test_ssh_remotes_of_that_github_work(team, world, remote):
    review = world.review(manifest={"git": {"remote_url": remote, "repo_slug": None}}).fix(0, 1)
    team.harvest()
    assert team.latest(review)["label"] == "accepted"


@pytest.mark.parametrize(
    ("api", "origin"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.corp.example/api/v3/", "https://api.corp.example"),
        ("https://api.octo.ghe.com", "https://octo.ghe.com"),
    ],
)
def test_the_git_host_follows_from_the_api(api, origin):
    assert Server(api).origin == origin


def test_what_cannot_be_seen_has_no_label_and_undoes_none(team, world, github):
    seen = answered(world.review(), True).merge()
    team.harvest()
    unseen = answered(world.review(), True).merge()
    github.publish()
    github.aliases["acme/shop"] = None
    result = team.run(*HARVEST, "--refresh")
    assert (result.json["not_visible"], result.json["errors"]) == (2, 0)
    assert "acme/shop (2)" in result.err
    assert "SSO" in result.err
    assert team.labels() == {seen.session_id: "accepted", unseen.session_id: None}
    github.aliases.clear()
    team.harvest()
    assert team.latest(unseen)["label"] == "accepted"


def test_a_moved_archive_with_no_index_gets_none(team, world):
    truth = populate(world, ["acme/shop"], runs=4, seed=1)
    team.github.publish()
    shutil.copytree(team.archive / "runs", team.root / "moved" / "runs")
    shutil.rmtree(team.archive)
    team.archive = team.root / "moved"
    team.harvest("--archive-dir", team.archive, publish=False)
    assert team.labels() == truth
    assert not (team.archive / "index.db").exists()


def test_a_moved_archive_goes_on_with_its_stale_paths(team, world, github):
    populate(world, ["acme/shop"], runs=2, seed=1)
    team.harvest()
    records = team.build()
    github.pulls_read.clear()
    moved = team.archive.rename(team.root / "moved")
    assert team.harvest("--archive-dir", moved, publish=False)["skipped"] == 2
    assert (team.build("--archive-dir", moved), github.pulls_read) == (records, [])


def test_an_index_with_more_and_fewer_columns(team, world):
    review = answered(world.review(grounding=0.5), True).merge()
    team.github.publish()
    team.sql("ALTER TABLE runs DROP COLUMN grounding_rate")
    team.sql("ALTER TABLE runs DROP COLUMN pipeline_status")
    team.sql("ALTER TABLE label_observations ADD COLUMN mood TEXT")
    team.sql("PRAGMA user_version = 9")
    schema = team.sql("SELECT sql FROM sqlite_master")
    team.harvest()
    assert team.build("--min-grounding", 0.5)[review.session_id]["composite_reward"] == 0.8
    assert (team.sql("SELECT sql FROM sqlite_master"), team.sql("PRAGMA user_version")) == (
        schema,
        [{"user_version": 9}],
    )


def test_a_base_commit_that_only_the_manifest_has_is_kept(team, world):
    answered(world.review(manifest={"code_context": {"base_sha": "b" * 40}}), True).merge()
    team.github.publish()
    team.sql("UPDATE runs SET base_sha = NULL")
    team.harvest()
    assert [record["code_context"]["base_sha"] for record in team.build().values()] == ["b" * 40]


def test_a_refused_token_is_an_error_even_with_a_checkout(team, world, github):
    world.review(manifest={"git": {"source_path": str(team.root / "checkouts/acme/shop")}}).push({"a.md": "later"})
    github.publish()
    team.checkout()
    github.api_fault = lambda _: (401, {"message": "Bad credentials"}, {})
    assert (team.harvest()["errors"], team.labels()) == (1, {})
