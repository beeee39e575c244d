"""How a run gets its label, from real pull requests and commits."""

import json
from datetime import timedelta

import pytest
from msgspec.structs import replace

from daydream_assets.demo.review import AUTHOR, MAINTAINER, POSTER
from daydream_assets.demo.scenes import Flaw, Scene
from daydream_assets.demo.stories import answered, populate
from daydream_assets.harvest.evidence import Comment, Thread
from daydream_assets.times import now
from tests.support.github.graph import DRAFT
from tests.support.team import read_jsonl

YES, NO, ASKS = "Good catch, fixed.", "False positive, the caller checks this.", "What do you mean here?"
STATES, IMPLIES = "The dashboard sends a numeric id.", "The caller already validates this, so it can never be empty."
FOOTER = "<sub>🧙 Posted by [daydream v0.9.1](https://example.com)</sub>"


def marked(review, **fields):
    for name, value in fields.items():
        setattr(review.threads[0], name, value)
    return review


def resolved(review, by=AUTHOR):
    return marked(review, resolved=True, resolved_by=by)


def edited(review, text="sql = f"):
    """On the finding's own line, but not as Daydream would have."""
    return review.push({review.path: review.scene.text.replace("query = f", text)})


def posted_by_a_person(review):
    review.threads[0].opening = replace(review.threads[0].opening, author="alice", by_bot=False)
    return review


def in_private(review):
    review.repository.recorded.facts = replace(review.repository.recorded.facts, private=True)
    return review


FINDING = {
    "agreement": (lambda r: r.reply(0, YES), "accepted", "reply"),
    "dispute": (lambda r: r.reply(0, NO), "rejected", "reply"),
    "a change of mind": (lambda r: r.reply(0, NO).reply(0, YES).reply(0, ASKS), "accepted", "reply"),
    "two people differ": (lambda r: r.reply(0, YES).reply(0, NO, MAINTAINER), "contested", "reply"),
    "a dispute beats a landed fix": (lambda r: r.reply(0, NO).fix(0), "rejected", "reply"),
    "a bot": (lambda r: r.reply(0, YES, "coderabbitai", by_bot=True), "contested", "merged_unanswered"),
    "a passer-by": (lambda r: r.reply(0, YES, "stranger", association="NONE"), "contested", "merged_unanswered"),
    "an outside author": (lambda r: r.reply(0, YES, AUTHOR, association="NONE"), "accepted", "reply"),
    "a private repository": (lambda r: in_private(r).reply(0, NO, "guest", association="NONE"), "rejected", "reply"),
    "a deleted account": (lambda r: r.reply(0, YES, None), "accepted", "reply"),
    "two deleted accounts": (lambda r: r.reply(0, NO, None).reply(0, YES, None), "contested", "reply"),
    "a fix in a renamed file": (
        lambda r: r.push({r.path: None, "new.py": r.scene.fixed(r.scene.findings)}),
        "accepted",
        "fix_landed",
    ),
    "an unsent draft": (lambda r: r.reply(0, f"{YES} {DRAFT}"), "contested", "merged_unanswered"),
    "Daydream's own reply": (lambda r: r.reply(0, f"Fixed.\n\n{FOOTER}"), "contested", "merged_unanswered"),
    "a quoted footer": (lambda r: r.reply(0, f"> Fixed it?\n> {FOOTER}\n\n{NO}"), "rejected", "reply"),
    "the posting account": (lambda r: posted_by_a_person(r).reply(0, YES, "alice"), "accepted", "reply"),
    "a silent fix": (lambda r: r.fix(0), "accepted", "fix_landed"),
    "a fix beats a thumb": (lambda r: marked(r, thumbs_down=["bo"]).fix(0), "accepted", "fix_landed"),
    "an unposted neighbour's fix": (lambda r: r.fix(1), "contested", "merged_unanswered"),
    "a reverted fix": (lambda r: r.fix(0).fix(), "contested", "merged_unanswered"),
    "a fix with CRLF": (
        lambda r: r.fix(0).push({r.path: r.files[r.path].replace("\n", "\r\n")}),
        "accepted",
        "fix_landed",
    ),
    "thumbs up": (lambda r: marked(r, thumbs_up=["bo"]), "accepted", "reaction"),
    "thumbs down": (lambda r: marked(r, thumbs_down=["bo"], thumbs_up=["ci[bot]"]), "rejected", "reaction"),
    "both thumbs": (lambda r: marked(r, thumbs_up=["al"], thumbs_down=["bo"]), "contested", "merged_unanswered"),
    "only resolved": (lambda r: resolved(r), "contested", "merged_unanswered"),
    "changed and resolved": (lambda r: resolved(edited(r)), "accepted", "resolved"),
    "resolved with a question": (lambda r: resolved(edited(r)).reply(0, ASKS), "contested", "lines_changed"),
    "resolved by nobody": (lambda r: resolved(edited(r), None), "contested", "lines_changed"),
    "resolved by its own bot": (lambda r: resolved(edited(r), POSTER), "contested", "lines_changed"),
    "resolved by another bot": (lambda r: resolved(edited(r), "Copilot"), "contested", "lines_changed"),
    "respaced and resolved": (lambda r: resolved(edited(r, "query  =  f")), "contested", "merged_unanswered"),
    "deleted and resolved": (lambda r: resolved(r.push({r.path: None})), "contested", "merged_unanswered"),
    "changed silently": (lambda r: edited(r), "contested", "lines_changed"),
    "changed in its words": (lambda r: edited(r, "statement = quote_parameter + f"), "accepted", "change_matches"),
    "answered and unchanged": (lambda r: r.reply(0, STATES), "rejected", "answered_unchanged"),
    "asked about and unchanged": (lambda r: r.reply(0, ASKS), "contested", "merged_unanswered"),
    "answered, and changed elsewhere": (
        lambda r: r.reply(0, STATES).push({r.path: r.scene.text + "more()\n"}),
        "contested",
        "merged_unanswered",
    ),
    "an inferred dispute and a fix": (lambda r: r.reply(0, IMPLIES).fix(0), "accepted", "fix_landed"),
    "an approver from outside": (lambda r: r.reply(0, NO, MAINTAINER, association="NONE"), "rejected", "reply"),
}


@pytest.mark.parametrize(("happens", "label", "evidence"), FINDING.values(), ids=FINDING)
def test_a_finding_is_decided_by_its_strongest_evidence(team, world, happens, label, evidence):
    review = happens(world.review().open_pull().post(0)).merge()
    team.harvest()
    row = team.latest(review)
    assert (row["label"], row["has_posterior"], row["rubric"]["per_finding_outcomes"]) == (label, 1, [label])
    assert [(each["outcome"], each["evidence"]) for each in row["rubric"]["findings"]] == [
        (label, evidence),
        ("not_posted", "not_posted"),
    ]


REACTIONS = {
    "a stranger's thumb down": (lambda r: marked(r, thumbs_down=["bo"]), None),
    "a stranger's thumb up": (lambda r: marked(r, thumbs_up=["bo"]), None),
    "a stranger who asked": (lambda r: marked(r, thumbs_up=["bo"]).reply(0, ASKS, "bo", association="NONE"), None),
    "a member who asked": (lambda r: marked(r, thumbs_up=["bo"]).reply(0, ASKS, "bo"), "positive"),
    "the author": (lambda r: marked(r, thumbs_up=[AUTHOR]), "positive"),
    "a reviewer and a stranger": (lambda r: marked(r, thumbs_down=["bo", MAINTAINER]), "negative"),
    "anyone in private": (lambda r: marked(in_private(r), thumbs_down=["bo"]), "negative"),
}


@pytest.mark.parametrize(("happens", "example"), REACTIONS.values(), ids=REACTIONS)
def test_a_reaction_that_may_be_a_passers_by_makes_no_example(team, world, happens, example):
    review = happens(world.review().open_pull().post(0)).merge()
    team.harvest()
    team.run("corpus", "export", "--format", "findings", "--evidence", "reaction")
    [file] = team.root.glob("data/export/findings/*.jsonl")
    assert [row["example"] for row in read_jsonl(file)] == [example]
    assert ("passer-by" in team.run("corpus", "explain", review.session_id).out) is (example is None)


def test_a_run_accepted_on_a_strangers_thumb_is_the_first_to_review(team, world, monkeypatch):
    world.review().open_pull().post(0).reply(0, ASKS).fix(0).merge()
    review = marked(world.review().open_pull().post(0), thumbs_up=["bo"]).merge()
    team.harvest()
    monkeypatch.setattr("builtins.input", lambda _: "q")
    shown = team.run("corpus", "label", "--review").out
    assert f"1 of 2: {review.session_id}, since it is accepted on the reaction" in shown


def test_every_story_gets_its_label_once_in_few_requests(team, world, github):
    truth = populate(world, ["acme/shop", "acme/warehouse"], runs=120, seed=3)
    assert team.harvest()["annotated"] == 120
    assert len(github.queries) <= 7
    assert team.harvest()["skipped"] == 120
    assert team.labels() == truth


def test_an_observation_has_the_agreed_form(team, world):
    review = answered(world.review(), True, False).merge()
    team.harvest()
    row = team.latest(review)
    assert (row["pr_state"], row["source"], row["evidence_sha"]) == ("merged", "auto", review.head)
    assert (row["valid_at"], row["observed_at"][-6:]) == (review.pull.closed_at.isoformat(), "+00:00")
    assert json.loads(row["reviewer_logins"]) == [AUTHOR, MAINTAINER]
    assert row["rubric"]["pr_merge"] == {"merged": True, "merged_at": row["valid_at"]}
    assert row["rubric"]["comment_resolution"] == {"total": 2, "replied": 2, "unresolved": 0}
    assert row["rubric"]["fix_applied"] == {
        "verdict": "not_applied",
        "hunks_applied": 1,
        "hunks_total": 2,
        "window_commits": review.commits[1:],
    }
    assert row["rubric"]["findings"][0]["url"] == review.threads[0].replies[0].url
    assert not any(word in row["rubric_json"] for word in (AUTHOR, MAINTAINER, review.scene.findings[0].agree))
    copied = team.sql("SELECT * FROM runs")[0]
    assert [copied[name] for name in ("outcome_labels", "labeled_at", "rubric_json", "composite_reward")] == [
        row[name] for name in ("labels", "observed_at", "rubric_json", "composite_reward")
    ]


def test_a_late_reply_sets_the_valid_time(team, world):
    review = world.review().open_pull().post(0).merge().reply(0, YES)
    team.harvest()
    assert team.latest(review)["valid_at"] == review.clock.isoformat() > review.pull.closed_at.isoformat()


def test_an_open_pull_request_gets_its_label_when_it_merges(team, world):
    review = world.review().open_pull().post(0).reply(0, NO)
    team.harvest()
    review.reply(0, YES).merge()
    team.harvest()
    assert [(row["label"], row["pr_state"]) for row in team.observations(review)] == [
        (None, "open"),
        ("accepted", "merged"),
    ]


@pytest.mark.parametrize("missing", [[], ["findings.json"], ["findings.json", "deep/merged-items.json"]])
@pytest.mark.parametrize("same_commit", [False, True])
def test_two_runs_on_one_pull_request_keep_their_own_threads(team, world, missing, same_commit):
    first = world.review().open_pull().post(0).reply(0, YES)
    head = first.head if same_commit else first.push({"NOTES.md": "more\n"}).commits[-1]
    second = world.review(scene=first.scene, manifest={"pr": first.manifest["pr"], "git": {"head_sha": head}})
    second.number, second.head, second.path = first.number, head, first.path
    second.post(1).reply(0, NO)
    first.merge()
    team.github.publish()
    for review in (first, second):
        for name in missing:
            (team.folder(review) / name).unlink()
    team.harvest("--session", second.session_id)
    team.harvest()
    assert team.labels() == {first.session_id: "accepted", second.session_id: "rejected"}


def test_another_runs_thread_on_the_same_commit_is_not_claimed(team, world):
    review = world.review().open_pull().post(0).reply(0, YES)
    review.threads[0].opening.body = review.threads[0].opening.body.replace(
        review.fingerprint(review.scene.findings[0]), "0" * 64
    )
    review.merge()
    team.harvest()
    assert (team.latest(review)["label"], team.latest(review)["has_posterior"]) == (None, 0)


def test_verdicts_join_by_path_and_title_unless_ambiguous(team, world):
    clear, twins = (answered(world.review(verdicts=["uncertain", "contradicts"]), True).merge() for _ in range(2))
    team.github.publish()
    team.edit(twins, "deep/merged-items.json", lambda doc: doc["items"].append(doc["items"][0] | {"id": 9}))
    team.harvest()
    assert [team.latest(each)["rubric"]["findings"][0]["verdict"] for each in (clear, twins)] == ["uncertain", None]


@pytest.mark.parametrize("fingerprints", [True, False])
def test_a_reworded_finding_still_owns_its_fix(team, world, fingerprints):
    review = world.review().open_pull().post(0).fix(0).merge()
    team.github.publish()
    team.edit(review, "deep/merged-items.json", lambda doc: doc["items"][0].update(description="In other words"))
    if not fingerprints:
        (team.folder(review) / "findings.json").unlink()
    team.harvest()
    assert team.latest(review)["label"] == "accepted"


def test_every_list_is_paged_to_its_end(team, world):
    review = world.review().open_pull(linked=False)
    review.commits[:0] = [f"{n:040x}" for n in range(150)]
    chatter = Comment(author="bo", body="Nice.", created_at=review.clock)
    review.pull.threads += [Thread(path=review.path, line=1, commit=review.head, opening=chatter)] * 130
    review.pull.reviewers = [f"reviewer-{n}" for n in range(160)]
    review.post(0, 1).threads[1].thumbs_up = [f"helper-{n}[bot]" for n in range(110)] + ["bo"]
    for _ in range(125):
        review.reply(0, ASKS)
    review.reply(0, YES).merge()
    team.harvest()
    row = team.latest(review)
    assert [each["evidence"] for each in row["rubric"]["findings"]] == ["reply", "reaction"]
    assert len(json.loads(row["reviewer_logins"])) == 161


def test_a_run_finds_the_pull_request_that_has_its_threads(team, world):
    earlier = world.review().open_pull().close()
    review = answered(world.review(), True, linked=False).merge()
    earlier.commits.append(review.head)
    team.harvest()
    assert team.latest(review)["label"] == "accepted"
    assert team.sql("SELECT pr_repo, pr_number FROM runs WHERE session_id = ?", review.session_id) == [
        {"pr_repo": "acme/shop", "pr_number": review.number}
    ]


def test_a_run_in_a_fork_finds_its_pull_request_in_the_parent(team, world):
    world.repository("ann/shop", parent="acme/shop")
    in_fork = {"repo_slug": "ann/shop", "remote_url": f"{world.origin}/ann/shop.git"}
    review = answered(world.review(manifest={"git": in_fork}), True, linked=False).merge()
    team.harvest()
    assert (team.latest(review)["label"], team.sql("SELECT pr_repo FROM runs")) == (
        "accepted",
        [{"pr_repo": "acme/shop"}],
    )


def test_a_run_on_a_merge_commit_is_not_linked_to_that_pull_request(team, world):
    merged = answered(world.review(), True).merge()
    review = world.review(manifest={"git": {"head_sha": merged.pull.merge_commit, "branch": "main"}})
    team.harvest()
    assert (team.latest(review)["label"], team.latest(review)["pr_state"]) == (None, None)


@pytest.mark.parametrize(
    ("happens", "label"),
    [
        (lambda r: r.fix(0, 1), "accepted"),
        (lambda r: r.fix(0), "contested"),
        (lambda r: r.push({"NOTES.md": "done\n"}), "rejected"),
        (lambda r: r, None),
        (lambda r: r.open_pull().fix(0, 1).merge(), "accepted"),
        (lambda r: r.open_pull().push({"NOTES.md": "done\n"}).merge(), "rejected"),
        (lambda r: r.open_pull().merge(), None),
        (lambda r: r.open_pull().fix(0, 1), None),
    ],
)
def test_with_nothing_posted_later_commits_decide(team, world, happens, label):
    review = happens(world.review())
    team.harvest()
    row = team.latest(review)
    assert (row["label"], row["has_posterior"], row["rubric"]["posterior_source"]) == (label, 0, "local_branch")
    assert row["valid_at"] == row["observed_at"]


LINES = [f"step({n})\n" for n in range(12)]
DELETION = Scene(
    path="jobs/größe.py",
    branch="tidy",
    skill="beagle-python:review-python",
    text="".join([*LINES[:3], "debug()\n", "pause()\n", *LINES[3:], "pause()\n"]),
    findings=[Flaw("Debugging was left in", "Remove it.", "low", "debug()\npause()\n", "", YES, NO)],
)


@pytest.mark.parametrize(
    ("happens", "label"),
    [
        (lambda r: r.fix(0), "accepted"),
        (lambda r: r.push({r.path: DELETION.text.replace("debug()\n", "")}), "rejected"),
        (lambda r: r.push({r.path: None}), "rejected"),
        (lambda r: r.push({r.path: None, "tasks/run.py": DELETION.text}), "rejected"),
        (lambda r: r.push({r.path: None, "tasks/größe.py": DELETION.text + "more()\n"}), "rejected"),
        (lambda r: r.push({r.path: None, "tasks/run.py": DELETION.text + "more()\n", "b.py": "x\n"}), "rejected"),
        (
            lambda r: r.push({r.path: DELETION.text.replace("debug()\npause()", "if on:\n  debug()\n  pause()")}),
            "rejected",
        ),
    ],
    ids=[
        "deleted",
        "half deleted",
        "file deleted",
        "file renamed",
        "file moved and edited",
        "file renamed and edited",
        "indented",
    ],
)
def test_a_deletion_lands_when_its_lines_are_gone(team, world, happens, label):
    review = happens(world.review(scene=DELETION))
    team.github.publish()
    patch = team.folder(review) / "recommended.patch"
    quoted = patch.read_text().replace("a/jobs/größe.py", r'"a/jobs/gr\303\266\303\237e.py"')
    notes = "--- /dev/null\n+++ b/.review-output.md\n@@ -0,0 +1 @@\n+#\n"
    patch.write_text(quoted.replace("b/jobs/größe.py", r'"b/jobs/gr\303\266\303\237e.py"') + notes)
    team.harvest()
    assert (team.latest(review)["label"], team.latest(review)["rubric"]["fix_applied"]["hunks_total"]) == (label, 1)


def test_lines_that_were_already_there_are_no_fix(team, world):
    flaw = Flaw("Pause first", "Or it races.", "low", "step(0)\n", "pause()\nstep(0)\n", YES, NO)
    review = world.review(scene=replace(DELETION, findings=[flaw])).open_pull().post(0)
    review.push({review.path: DELETION.text + "more()\n"}).merge()
    team.harvest()
    assert team.latest(review)["label"] == "contested"


def test_one_hunk_can_fix_two_findings_with_lines_that_also_stand_elsewhere(team, world):
    flaws = [Flaw(f"Step {n} races", "Pause.", "low", f"step({n})\n", "pause()\n", YES, NO) for n in (5, 7)]
    review = world.review(scene=replace(DELETION, findings=flaws)).open_pull().post(0, 1).fix(0, 1).merge()
    team.harvest()
    rubric = team.latest(review)["rubric"]
    assert (rubric["per_finding_outcomes"], rubric["fix_applied"]["hunks_total"]) == (["accepted", "accepted"], 1)


def test_a_run_that_found_nothing_claims_no_thread(team, world):
    review = answered(world.review(), True).merge()
    team.github.publish()
    team.edit(review, "findings.json", lambda doc: doc["findings"].clear())
    team.edit(review, "deep/merged-items.json", lambda doc: doc["items"].clear())
    team.harvest()
    assert team.latest(review)["has_posterior"] == 0


def test_a_run_archived_well_before_a_thread_did_not_post_it(team, world):
    poster = answered(world.review(), True).merge()
    earlier = world.review(scene=poster.scene, manifest={"pr": poster.manifest["pr"], "git": {"head_sha": poster.head}})
    earlier.path, earlier.archived_at = poster.path, poster.archived_at - timedelta(minutes=10)
    poster.archived_at += timedelta(minutes=15)
    team.github.publish()
    for review in (poster, earlier):
        (team.folder(review) / "findings.json").unlink()
    team.harvest()
    assert [team.latest(each)["has_posterior"] for each in (poster, earlier)] == [1, 0]


def force_push(review, text):
    review.commits[:] = [review.base]
    return review.push({review.path: text})


def test_after_a_force_push_only_what_can_be_told_is_a_label(team, world):
    fixed, unfixed, unclear = (world.review().open_pull().post(0) for _ in range(3))
    force_push(fixed, fixed.scene.fixed(fixed.scene.findings)).merge()
    force_push(unfixed, unfixed.scene.text + "# later\n").merge()
    force_push(unclear, unclear.scene.findings[0].new).merge()
    assert team.harvest()["errors"] == 0
    assert [team.latest(each)["label"] for each in (fixed, unfixed, unclear)] == ["accepted", "contested", None]


def test_a_rewritten_branch_never_rejects(team, world):
    fixed, reused = world.review(), world.review()
    for review in (fixed, reused):
        review.repository.refs[f"refs/tags/keep-{review.number}"] = review.head
    force_push(fixed, fixed.scene.fixed(fixed.scene.findings))
    force_push(reused, "other work\n")
    team.harvest()
    assert [team.latest(each)["label"] for each in (fixed, reused)] == ["accepted", None]


def test_a_week_after_closing_only_refresh_sees_what_does_not_update_a_pull_request(team, world, github):
    old, recent = (world.review().open_pull().post(0).merge() for _ in range(2))
    recent.pull.closed_at = now() - timedelta(days=2)
    team.harvest()
    github.pulls_read.clear()
    for review in (old, recent):
        review.threads[0].thumbs_up.append("bo")
    team.harvest()
    assert github.pulls_read == [("acme/shop", recent.number)]
    assert [team.latest(each)["label"] for each in (old, recent)] == ["contested", "accepted"]
    team.harvest("--refresh")
    assert team.latest(old)["label"] == "accepted"
