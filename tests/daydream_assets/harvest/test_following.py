"""Following a run to its pull request and its commits, and noticing when they change."""

import shutil
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from daydream_assets import times
from daydream_assets.demo.repository import MAIN
from daydream_assets.demo.review import AUTHOR, MAINTAINER
from daydream_assets.demo.scenes import Flaw, Scene, patch
from daydream_assets.demo.stories import answered
from tests.support.github.server import GitHub
from tests.support.team import HARVEST, read_jsonl

YES, NO = "Good catch, fixed.", "False positive, the caller checks this."
KEY = "ghp_" + "a1B2" * 9
TRAILERS = "fix: bind the name\n\nDaydream-Run: 20260105090000-0a1b2c3d\nDaydream-Version: 0.27.0\n"


def label(team, review):
    return team.latest(review)["label"]


def evidence(team, review):
    return [each["evidence"] for each in team.latest(review)["rubric"]["findings"]]


def commits_its_fix(review):
    review.push({review.path: review.scene.fixed(review.scene.findings)}, TRAILERS)
    review.manifest["git"] = {"head_sha": review.commits[-1]}
    return review


@pytest.mark.parametrize(
    ("happens", "expected"),
    [
        (lambda r: commits_its_fix(r.open_pull().post(0, 1)).merge(), "accepted"),
        (lambda r: commits_its_fix(r.open_pull().post(0, 1)).fix().merge(), "contested"),
        (lambda r: commits_its_fix(r.open_pull().post(0, 1)).close(), "rejected"),
        (lambda r: commits_its_fix(r).push({"NOTES.md": "done\n"}), "accepted"),
        (lambda r: commits_its_fix(r).fix(), "rejected"),
    ],
    ids=["merged", "reverted", "abandoned", "on a branch", "reverted on a branch"],
)
def test_daydreams_own_commit_is_its_fix(team, world, happens, expected):
    review = happens(world.review())
    team.github.publish()
    (team.folder(review) / "findings.json").unlink()
    team.harvest(publish=False)
    assert (label(team, review), team.latest(review)["rubric"]["reviewed_commit"]) == (expected, review.head)


MINE_AND_HARVEST = {
    "harvested first": ["harvest", "mine"],
    "mined first": ["mine", "harvest"],
    "mined first, and harvested alone": ["mine", "harvest it"],
    "mined with a new cache": ["harvest", "clear the cache", "mine"],
}


@pytest.mark.parametrize("steps", MINE_AND_HARVEST.values(), ids=MINE_AND_HARVEST)
def test_the_threads_of_a_run_that_committed_its_fix_count_once(team, miner, world, steps):
    """With no fingerprint and another title, only the reviewed commit shows whose the threads are."""
    review = commits_its_fix(world.review().open_pull().post(0, 1)).merge()
    team.github.publish()
    (team.folder(review) / "findings.json").unlink()
    team.edit(review, "deep/merged-items.json", lambda doc: [each.update(description="Else") for each in doc["items"]])
    actions = {
        "mine": lambda: miner.mine(publish=False),
        "harvest": lambda: team.harvest(publish=False),
        "harvest it": lambda: team.harvest("--session", review.session_id, publish=False),
        "clear the cache": lambda: shutil.rmtree(team.cache),
    }
    for step in steps:
        actions[step]()
    team.run("corpus", "export", "--format", "findings")
    rows = [row for file in team.root.glob("data/export/findings/*.jsonl") for row in read_jsonl(file)]
    assert [row["session_id"] for row in rows if row["url"]] == [review.session_id] * 2
    assert [row["findings"] for row in team.run("corpus", "reviewers", "--json").json] == [2]


def test_an_earlier_runs_commit_is_not_this_runs_fix(team, world):
    review = world.review()
    review.head = review.push({"NOTES.md": "by an earlier run\n"}, TRAILERS).commits[-1]
    review.push({"NOTES.md": "done\n"})
    team.harvest()
    assert (label(team, review), team.latest(review)["rubric"]["reviewed_commit"]) == ("rejected", review.head)


STEPS = "".join(f"    step({n})\n" for n in range(20))
DOCUMENTED = Scene(
    path="jobs/run.py",
    branch="run",
    skill="beagle-python:review-python",
    text=f"def run():\n{STEPS}    finish()\n",
    findings=[Flaw("It never waits", "Wait first.", "high", "def run():\n", "def run():\n", YES, NO)],
)


@pytest.mark.parametrize("incidental", ['def run():\n    """Waits."""\n', "import time\ndef run():\n"])
@pytest.mark.parametrize(("posted", "left_out"), [(True, "contested"), (False, "rejected")])
def test_a_docstring_or_import_alone_is_not_the_fix(team, world, incidental, posted, left_out):
    begun = DOCUMENTED.text.replace("def run():\n", incidental)
    whole = begun.replace("finish()", "finish(wait=True)")
    reviews = [world.review(f"acme/{name}", DOCUMENTED) for name in ("begun", "whole")]
    for review, text in zip(reviews, (begun, whole), strict=True):
        if posted:
            review.open_pull().post(0).push({review.path: text}).merge()
        else:
            review.push({review.path: text})
    team.github.publish()
    for review in reviews:
        (team.folder(review) / "recommended.patch").write_text(patch(review.path, DOCUMENTED.text, whole))
    team.harvest(publish=False)
    assert [label(team, each) for each in reviews] == [left_out, "accepted"]


def test_with_no_patch_the_lines_and_a_persons_resolving_decide(team, world):
    review = world.review().open_pull().post(0).fix(0).merge()
    review.threads[0].resolved, review.threads[0].resolved_by = True, AUTHOR
    team.github.publish()
    (team.folder(review) / "recommended.patch").unlink()
    team.harvest(publish=False)
    assert (label(team, review), evidence(team, review)[0]) == ("accepted", "resolved")


def test_a_finding_made_after_the_merge_does_not_vote(team, world):
    late, partly = world.review().open_pull().merge(), world.review().open_pull().post(0).fix(0).merge()
    for review in (late, partly):
        review.clock += timedelta(minutes=1)
        review.post(1)
    team.harvest()
    assert (label(team, late), evidence(team, late)[0]) == (None, "too_late")
    assert (label(team, partly), evidence(team, partly)) == ("accepted", ["fix_landed", "too_late"])


def test_an_abandoned_pull_request_is_found_by_its_branch(team, world):
    review = answered(world.review(), False, linked=False).close()
    namesake = world.review(manifest={"git": {"branch": review.branch}}, scene=review.scene)
    team.harvest()
    assert (label(team, review), evidence(team, review)[0]) == ("rejected", "reply")
    assert team.latest(namesake)["pr_state"] is None


def fast_forwarded(review):
    review.repository.refs[MAIN] = review.commits[-1]


def squashed(review):
    review.repository.commit(MAIN, review.repository.refs[MAIN], review.files, review.clock)


def renamed(review):
    review.repository.refs["refs/heads/renamed"] = review.commits[-1]


@pytest.mark.parametrize("checked_out", [False, True])
@pytest.mark.parametrize("goes", [fast_forwarded, squashed])
def test_work_whose_branch_is_gone_is_followed_to_the_base(team, world, goes, checked_out):
    def review(name):
        return world.review(name, manifest={"git": {"source_path": str(team.root / "checkouts" / name)}})

    fixed, unfixed = review("acme/fixed").fix(0, 1), review("acme/unfixed").push({"NOTES.md": "done\n"})
    abandoned = review("acme/abandoned")
    for each in (fixed, unfixed):
        goes(each)
    for each in (fixed, unfixed, abandoned):
        del each.repository.refs[each.ref]
    team.github.publish()
    for each in (fixed, unfixed, abandoned) if checked_out else ():
        team.checkout(each.repository.slug)
    team.harvest(publish=False)
    assert [label(team, each) for each in (fixed, unfixed, abandoned)] == ["accepted", "rejected", None]


def test_a_renamed_branch_is_found_in_the_checkout(team, world):
    review = world.review(manifest={"git": {"source_path": str(world.github / "acme/shop.git")}}).fix(0, 1)
    renamed(review)
    del review.repository.refs[review.ref]
    team.harvest()
    assert label(team, review) == "accepted"


def test_a_plain_harvest_sees_what_github_has_updated_and_asks_about_nothing_else(team, world, github):
    reopened, edited = world.review().open_pull().post(0).close(), answered(world.review(), False).merge()
    for _ in range(110):
        quiet = world.review().open_pull().post(0).merge()
    team.harvest()
    reopened.clock = edited.pull.updated_at = quiet.clock + timedelta(days=30)
    reopened.fix(0).merge()
    edited.threads[0].replies[0].body = YES
    github.pulls_read.clear()
    team.harvest()
    assert [label(team, each) for each in (reopened, edited)] == ["accepted", "accepted"]
    assert github.pulls_read == [("acme/shop", 1), ("acme/shop", 2)]
    github.queries.clear()
    assert (team.harvest(publish=False)["annotated"], len(github.queries)) == (0, 2)


def test_labels_stand_when_updates_cannot_be_checked(team, world, github):
    review = answered(world.review(), True).merge()
    team.harvest()
    github.api_fault = lambda _: (401, {"message": "Bad credentials"}, {})
    result = team.run(*HARVEST)
    assert (result.json["skipped"], label(team, review)) == (1, "accepted")
    assert "not checked for updates" in result.err


@pytest.mark.parametrize("same_archive", [False, True])
def test_a_namesake_on_another_server_does_not_lift_a_licence(team, world, same_archive):
    world.repository("acme/shop", "GPL-3.0")
    barred = answered(world.review(), True).merge()
    team.harvest()
    with GitHub(team.root / "elsewhere") as other:
        other.world.repository("acme/shop").reviews = 50
        review = answered(other.world.review(), True).merge()
        other.publish()
        if same_archive:
            shutil.copytree(other.world.archive / "runs", team.archive / "runs", dirs_exist_ok=True)
        archive = team.archive if same_archive else other.world.archive
        options = "--github-api-url", other.url, "--archive-dir", archive, "--session", review.session_id
        assert team.harvest(*options, publish=False)["annotated"] == 1
    team.harvest(publish=False)
    assert barred.session_id not in team.build()


def test_a_clock_that_was_ahead_does_not_hide_a_new_licence(team, world, monkeypatch):
    review = answered(world.review(), True).merge()
    with monkeypatch.context() as ahead:
        tomorrow = times.now() + timedelta(days=1)
        ahead.setattr(times, "datetime", SimpleNamespace(now=lambda _: tomorrow, fromisoformat=datetime.fromisoformat))
        team.harvest()
    assert list(team.build()) == [review.session_id]
    review.repository.recorded.facts = replace(review.repository.recorded.facts, licence="GPL-3.0")
    team.harvest()
    assert team.build() == {}


def test_someone_who_only_replied_is_no_reviewer(team, world):
    review = world.review().open_pull().post(0).reply(0, NO, "stranger", association="NONE")
    review.reply(0, YES, MAINTAINER, association="NONE").merge()
    team.harvest()
    assert label(team, review) == "accepted"


def test_a_pull_requests_title_is_cleaned_like_any_other_text(team, world):
    review = answered(world.review(), True).merge()
    review.pull.title = f"Rotate {KEY}"
    team.harvest()
    assert team.build()[review.session_id]["rubric"]["pull_request"]["title"] == "Rotate [REDACTED]"


def edited_and_resolved(review):
    review.push({review.path: review.scene.text.replace("query = f", "sql = f")}).merge()
    review.threads[0].resolved, review.threads[0].resolved_by = True, AUTHOR
    return review


def test_a_commit_that_is_gone_undoes_no_label_and_hides_no_reaction(team, world):
    seen, thumbed = edited_and_resolved(world.review().open_pull().post(0)), world.review().open_pull().post(0).merge()
    team.harvest("--session", seen.session_id)
    seen.threads[0].commit, thumbed.threads[0].commit, thumbed.threads[0].thumbs_down = "1" * 40, None, [AUTHOR]
    (team.folder(thumbed) / "recommended.patch").unlink()
    team.harvest("--refresh")
    assert [evidence(team, each)[0] for each in (seen, thumbed)] == ["resolved", "reaction"]


def test_a_base_that_was_recorded_after_the_merge_did_not_bring_the_change(team, world):
    review = edited_and_resolved(world.review(manifest={"code_context": {"base_sha": None}}).open_pull().post(0))
    review.pull.base = review.commits[-1]
    team.harvest()
    assert team.build()[review.session_id]["code_context"]["base_sha"] == review.base
