"""Mining pull requests that no archived run reviewed."""

import json
import shutil
from datetime import timedelta

import pytest

from daydream_assets.archive.patches import parse_hunks
from daydream_assets.demo.repository import MAIN
from daydream_assets.demo.review import AUTHOR, MAINTAINER
from daydream_assets.demo.stories import answered
from daydream_assets.harvest.git import diffs
from tests.support.mining import MINE, NO, SAID, YES, by_bot, suggested


def test_each_reviewer_gets_a_session_and_no_archive_is_needed(miner, team, world):
    pull = suggested(by_bot(by_bot(world.pull_request()), "acme-lint")).comment(1, MAINTAINER, "This divides by zero.")
    pull.reply(0, NO).reply(3, YES).fix(0).merge()
    team.github.publish()
    shutil.rmtree(team.archive)
    assert miner.mine("https://github.com/Acme/Shop.git", publish=False)["sessions"] == 4
    assert miner.findings() == [
        ("acme-lint", "contested", "lines_changed"),
        ("coderabbit", "rejected", "reply"),
        ("copilot", "accepted", "fix_landed"),
        ("person", "accepted", "reply"),
    ]
    assert all(each.reward is None for each in miner.sessions().values())
    assert (team.build("--include-all-labels"), (team.archive / "index.db").exists()) == ({}, False)


def test_whoever_made_a_finding_has_no_say_in_it(miner, world):
    pull = world.pull_request().comment(0, MAINTAINER, SAID).reply(0, NO).reply(0, "You're right, thanks!", MAINTAINER)
    pull.merge().threads[0].thumbs_up.append(MAINTAINER)
    miner.mine()
    assert miner.findings() == [("person", "rejected", "reply")]


def test_praise_and_an_authors_own_notes_are_no_findings(miner, world):
    world.pull_request().comment(0, MAINTAINER, "Nice!").comment(1, AUTHOR, "This mirrors the old handler.").merge()
    assert miner.mine()["sessions"] == 0


def test_an_approved_pull_request_with_no_thread_is_a_clean_session(miner, world):
    approved, commented, abandoned = world.pull_request(), by_bot(world.pull_request()), world.pull_request()
    for each in (approved.merge(), commented.merge(), abandoned.close()):
        each.pull.approved_commit = each.head
    miner.mine()
    assert sorted((each.rubric.clean, each.label) for each in miner.sessions().values()) == [
        (False, "contested"),
        (True, None),
    ]


def test_the_diff_is_the_change_as_it_was_reviewed(miner, world):
    pull = by_bot(world.pull_request()).fix(0, 1)
    pull.pull.base = pull.repository.commit(MAIN, pull.base, {"other.py": "brought_by_main()\n"}, pull.clock)
    pull.merge()
    miner.mine()
    [hunk] = parse_hunks(*miner.diffs())
    assert (hunk.new_path, hunk.after) == (pull.path, pull.scene.text.splitlines())


def test_an_archived_runs_threads_are_not_mined(miner, team, world):
    by_bot(answered(world.review(), True)).merge()
    answered(world.review(), True, linked=False).merge()
    world.pull_request().post(0).reply(0, NO).merge()
    miner.mine()
    assert miner.findings() == [("coderabbit", "contested", "lines_changed"), ("daydream", "rejected", "reply")]
    assert team.harvest()["annotated"] == 2


def test_a_run_that_is_archived_later_takes_its_threads_back(miner, team, world):
    review = answered(world.review(), True).merge()
    team.github.publish(index=False)
    held = team.folder(review).rename(team.root / "held")
    miner.mine(publish=False)
    assert miner.findings() == [("daydream", "accepted", "reply")]
    held.rename(team.folder(review))
    team.harvest(publish=False)
    assert (miner.findings(), list(team.build())) == ([], [review.session_id])


def test_the_next_time_only_what_was_updated_is_read(miner, team, world, github):
    first, *_, last = (by_bot(world.pull_request()).merge() for _ in range(120))
    assert miner.mine("acme")["read"] == 120
    github.queries.clear()
    assert (miner.mine("acme", publish=False)["read"], len(github.queries)) == (0, 2)
    first.clock = last.clock
    first.reply(0, NO)
    github.pulls_read.clear()
    assert (miner.mine("acme")["read"], github.pulls_read) == (1, [("acme/shop", 1)])
    assert miner.findings()[0] == ("coderabbit", "rejected", "reply")
    shutil.rmtree(team.cache)
    assert team.harvest(publish=False)["skipped"] == 120


def test_a_reopened_pull_request_loses_its_label(miner, world):
    pull = by_bot(world.pull_request()).close().pull
    miner.mine()
    pull.state, pull.updated_at, pull.closed_at = "open", pull.closed_at + timedelta(days=1), None
    miner.mine()
    assert miner.findings() == [("coderabbit", None, "still_open")]


def test_a_since_that_leaves_nothing_is_named_as_the_cause(miner, world):
    by_bot(world.pull_request()).merge()
    assert "No pull request was closed within --since 2999-01-01" in miner.run("acme", "--since", "2999-01-01").err


def test_limit_and_since_take_the_newest_and_say_how_to_go_on(miner, world, github):
    pulls = [by_bot(world.pull_request(f"acme/{name}")).merge() for name in ("shop", "depot") * 3]
    world.pull_request()
    result = miner.run("acme", "--limit", 2)
    assert (sorted(github.pulls_read), "--since" in result.err) == ([("acme/depot", 3), ("acme/shop", 3)], True)
    assert miner.mine("acme", "--since", f"{pulls[2].clock:%Y-%m-%d}")["read"] == 2
    assert "--since" not in miner.run("acme").err
    assert len(miner.findings()) == 6


def test_a_dry_run_counts_and_leaves_no_archive(miner, team, world):
    by_bot(world.pull_request()).merge()
    team.github.publish()
    shutil.rmtree(team.archive)
    assert miner.mine("acme/shop", "--dry-run", publish=False)["new_or_updated"] == 1
    assert not team.archive.exists()


def test_a_bot_that_posts_as_a_user_is_named_once(miner, team, world):
    world.pull_request().comment(0, "Lint-Bot", SAID).comment(1, MAINTAINER, SAID).reply(1, YES, "lint-bot").merge()
    miner.mine()
    assert [reviewer for reviewer, *_ in miner.findings()] == ["person", "person"]
    miner.mine("acme/shop", "--bot-users", "lint-bot")
    team.harvest("--refresh")
    assert miner.findings() == [(name, "contested", "merged_unanswered") for name in ("lint-bot", "person")]


@pytest.mark.parametrize("wrong", [["acme/shop/pulls"], ["acme", "--since", "last week"], ["acme", "--limit", "0"], []])
def test_bad_options_are_named(miner, wrong):
    result = miner.run(*wrong)
    assert (result.status, result.err.startswith("Error")) == (2, True)


def test_a_missing_repository_costs_only_itself(miner, world):
    by_bot(world.pull_request()).merge()
    result = miner.run("acme/shpo", "nobody", "acme/shop")
    assert (result.status, sorted(result.json["failures"]), result.json["read"]) == (0, ["acme/shpo", "nobody"], 1)
    assert "token's repository scope" in result.err
    assert [miner.run("acme/shpo").status, miner.run("acme/shpo", "acme/shop", "--strict").status] == [1, 1]


def test_a_refused_token_is_an_error(miner, world, github):
    by_bot(world.pull_request()).merge()
    github.api_fault = lambda _: (401, {"message": "Bad credentials"}, {})
    result = miner.run("acme/shop")
    assert (result.status, "refused the token" in result.err) == (1, True)


def test_a_repository_that_cannot_be_fetched_is_tried_again(miner, world, github):
    for slug in ("acme/shop", "acme/depot"):
        by_bot(world.pull_request(slug)).merge()
    github.git_fault = lambda path: (403, b"", {}) if "/shop.git" in path else None
    assert list(miner.mine("acme")["failures"]) == ["acme/shop#1"]
    github.git_fault = lambda _: None
    assert (miner.mine("acme")["read"], len(miner.findings())) == (1, 2)


def test_odd_changes_cost_only_their_own_diff(miner, world, monkeypatch):
    monkeypatch.setattr(diffs, "MOST_FILES", 5)
    huge, binary, gone, removed = (world.pull_request() for _ in range(4))
    huge.head = huge.push({f"vendor/{n}.js": f"{n}\n" for n in range(9)}).commits[-1]
    binary.head = binary.push({"logo.png": "not fetched", "data": "\0\1"}).commits[-1]
    gone.head = "1" * 40
    for each in (huge, binary, gone, removed):
        by_bot(each).merge()
    removed.threads[0].on_removed_lines = True
    result = miner.run("acme/shop")
    assert [result.json[key] for key in ("errors", "partial_diffs", "missing_diffs")] == [0, 1, 1]
    assert [evidence for *_, evidence in miner.findings()] == [
        *["merged_unanswered"] * 2,
        "commits_gone",
        "merged_unanswered",
    ]
    patches = "".join(miner.diffs())
    assert ("vendor/" in patches, "not fetched" in patches, patches.count("Binary files")) == (False, False, 2)


@pytest.mark.parametrize("again", [[], ["--refresh"]])
def test_a_spent_rate_limit_keeps_what_was_read(miner, world, github, monkeypatch, again):
    monkeypatch.setattr("daydream_assets.mining.stage.RUNS_A_ROUND", 2)
    for _ in range(5):
        by_bot(world.pull_request()).merge()
    if again:
        miner.mine()
        github.pulls_read.clear()
    spent = 200, {"errors": [{"type": "RATE_LIMITED", "message": "spent"}]}, {"x-ratelimit-reset": 4102444800}
    github.api_fault = lambda _: spent if len(github.pulls_read) >= 2 else None
    stopped = miner.mine("acme/shop", *again)
    github.api_fault = lambda _: None
    assert [stopped["aborted"], stopped["read"], stopped["errors"], miner.mine("acme/shop", *again)["read"]] == [
        1,
        2,
        0,
        3,
    ]
    assert len(github.pulls_read) == len(miner.findings()) == 5


def test_a_killed_mine_goes_on(miner, team, world, github):
    for _ in range(3):
        by_bot(world.pull_request()).reply(0, YES).merge()
    github.publish()
    process = team.start(*MINE, "acme/shop")
    github.git_fault = lambda _: process.kill() if list(team.archive.glob("mined/*")) else None
    process.communicate()
    github.git_fault = lambda _: None
    miner.mine(publish=False)
    assert (process.returncode, miner.findings()) == (-9, [("coderabbit", "accepted", "reply")] * 3)
    assert len(github.pulls_read) == 3


def test_an_exports_summary_counts_sessions(team, miner, world):
    by_bot(world.pull_request()).reply(0, YES).merge()
    miner.mine()
    assert team.run("corpus", "export").out.startswith("sessions in the archive: 1\nsessions that gave rows: 1\n")


def test_a_mined_session_can_be_explained_and_labelled(miner, team, world):
    by_bot(world.pull_request()).reply(0, YES).merge()
    miner.mine()
    [session] = miner.sessions()
    assert team.run("corpus", "label", session[:8], "--outcome", "rejected").status == 0
    shown = team.run("corpus", "explain", session[:8]).out
    assert all(words in shown for words in ("rejected, decided by person", "coderabbit", SAID))


@pytest.mark.parametrize("changes", [{}, {"run": ["another shape"]}])
def test_a_later_releases_session_is_left_alone_and_costs_only_itself(miner, team, world, changes):
    pull = by_bot(by_bot(world.pull_request()), "cursor").merge()
    miner.mine()
    later, other = sorted(team.archive.glob("mined/*/manifest.json"))
    later.write_text(text := json.dumps(json.loads(later.read_text()) | {"mined_version": 2} | changes))
    key, before = later.parent.name, miner.sessions()
    pull.reply(0, YES).reply(1, YES)
    assert "is from a later release: it has format 2" in miner.run("acme/shop", "--refresh").err
    assert (later.read_text(), miner.sessions()[key]) == (text, before[key])
    assert miner.sessions()[other.parent.name].label == "accepted"
    for command in (["label", key, "--outcome", "rejected"], ["export"]):
        assert "is from a later release" in team.run("corpus", *command).err, command
    exported = "".join(path.read_text() for path in team.root.glob("data/export/findings/*.jsonl"))
    assert (key in exported, other.parent.name in exported) == (False, True)
