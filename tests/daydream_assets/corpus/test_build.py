import hashlib
import json
import random
from collections import Counter

import jsonschema
import pytest
from msgspec.structs import replace

from daydream_assets.corpus.records.stacks import stack_of
from daydream_assets.demo.scenes import scenes
from daydream_assets.demo.stories import answered, populate
from daydream_assets.times import now


def accepted(world, slug="acme/shop", **details):
    return answered(world.review(slug, **details), True).merge()


def ids(*reviews):
    return {review.session_id for review in reviews}


def test_a_record_and_its_files(team, world):
    review = accepted(world)
    team.harvest()
    record, row = team.build()[review.session_id], team.latest(review)
    assert record == {
        "schema_version": "1",
        "session_id": review.session_id,
        "repo_slug": "acme/shop",
        "skill": None,
        "stack": "python",
        "review_output": (team.folder(review) / "review-output.md").read_text(),
        "outcome_label": "accepted",
        "code_context": {"base_sha": review.base, "head_sha": review.head, "changed_files": [review.path]}
        | {"base_branch": "main", "branch": review.branch},
        "fix_diff_ref": {"available": True, "archive_relative_path": "diff.patch"},
        "recommended_diff_ref": {"available": True, "archive_relative_path": "recommended.patch"},
        "trajectory_ref": {"archive_relative_path": "trajectory.json"},
        "grounding_score": 1.0,
        "composite_reward": 1.0,
        "spans": record["spans"],
        "reward": row["reward"],
        "rubric": row["rubric"],
        "posterior_source": "pr_review",
    }
    assert team.out.read_text() == json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False) + "\n"
    files = {path.name: path.read_bytes() for path in team.out.parent.iterdir()}
    assert files.keys() == {"corpus.jsonl", "schema.json", "lineage.json", "corpus.lineage.json"}
    validator = jsonschema.Draft202012Validator(json.loads(files["schema.json"]))
    assert (validator.is_valid(record), validator.is_valid(record | {"extra": 1})) == (True, False)
    lineage = json.loads(files["lineage.json"])
    assert lineage["trajectory_set_hash"] == hashlib.sha256(review.session_id.encode()).hexdigest()
    assert (lineage["labeler_version"], lineage["reward_version"]) == (row["labeler_version"], row["reward_version"])
    assert row["observed_at"] < lineage["as_of"] <= lineage["created_at"]
    assert all(hashlib.sha256(files[each["name"]]).hexdigest() == each["sha256"] for each in lineage["files"])


def test_spans_point_at_the_agents_own_steps(team, world):
    review, call = accepted(world), [{"function_name": "Read"}]
    team.harvest()
    team.build()
    steps = [
        {"source": "user", "message": "Review this."},
        {"source": "agent", "message": "Said.", "reasoning_content": "Thought.", "tool_calls": call},
        {"source": "agent", "message": "Old.", "is_copied_context": True},
        {"source": "agent", "message": " \n", "tool_calls": call},
        {"source": "agent", "message": [{"type": "text", "text": "Parts."}], "tool_calls": []},
    ]
    team.edit(
        review, "trajectory.json", lambda doc: doc.update(steps=[s | {"step_id": n} for n, s in enumerate(steps, 1)])
    )
    assert [tuple(span.values()) for span in team.build()[review.session_id]["spans"]] == [
        ("steps[1].reasoning_content", "REASON", 2),
        ("steps[1].tool_calls", "ACT", 2),
        ("steps[3].tool_calls", "ACT", 4),
        ("steps[4].message", "REASON", 5),
    ]


@pytest.mark.parametrize(
    ("skill", "findings", "files", "stack"),
    [
        ("beagle-react:review-frontend", {"go": 3}, ["a.py"], "react"),
        ("rust", {}, ["a.py"], "rust"),
        ("other:review", {"go": 1, "python": 2, "generic": 9}, ["a.go"], "python"),
        (None, {"go": 1, "python": 1}, ["a.py", "b.pyi", "c.go"], "python"),
        (None, {"structure": 2}, ["a.ex", "b.EXS", "c.swift"], "elixir"),
        (None, {"generic": 1}, ["README.md"], None),
    ],
)
def test_the_stack(skill, findings, files, stack):
    assert stack_of(skill, findings, files) == stack


def test_filters(team, world):
    plain, other_repo, weak = accepted(world), accepted(world, "acme/warehouse"), accepted(world, grounding=0.25)
    skilled = accepted(world, manifest={"run": {"skill": "beagle-go:review-go"}})
    partial = accepted(world, manifest={"status": "partial", "pipeline_status": "partial"})
    failed = accepted(world, manifest={"pipeline_status": "failed"})
    rejected, local = answered(world.review(), False).merge(), world.review(grounding=None, verdicts=[]).fix(0, 1)
    still_open = world.review(verdicts=["uncertain"], grounding=0.5).open_pull().post(0)
    team.harvest()
    default = ids(plain, other_repo, weak, skilled)
    expected = {
        (): default,
        ("--repo", "ACME/Warehouse"): ids(other_repo),
        ("--repo", "acme/shop", "--repo", "acme/warehouse"): default,
        ("--label", "rejected"): ids(rejected),
        ("--label", "rejected", "--label", "accepted"): default | ids(rejected),
        ("--status", "partial"): ids(partial),
        ("--pipeline-status", "failed"): ids(failed),
        ("--skill", "beagle-go:review-go"): ids(skilled),
        ("--min-grounding", 0.25): default,
        ("--min-grounding", 0.26): default - ids(weak),
        ("--min-reward", 0.9): default | ids(rejected),
        ("--min-reward", 0.5): default | ids(rejected, still_open),
        ("--include-all-labels",): default | ids(rejected, local, still_open),
    }
    assert {options: set(team.build(*options)) for options in expected} == expected


def test_a_run_with_no_observation_is_built_on_request(team, world):
    review = accepted(world)
    team.github.publish(index=False)
    assert (team.build(), team.summary["dropped"]) == ({}, {"not_harvested": 1})
    record = team.build("--include-all-labels")[review.session_id]
    assert (record["outcome_label"], record["composite_reward"], team.summary["repository_not_looked_up"]) == (
        None,
        None,
        1,
    )
    assert not record.keys() & {"reward", "rubric", "posterior_source"}
    assert not (team.archive / "index.db").exists()


def test_an_empty_build_says_why_and_removes_the_lineage(team, world):
    accepted(world)
    team.harvest()
    team.build()
    result = team.run("corpus", "build", "--out", team.out, "--label", "rejected")
    assert "dropped      1  label: its outcome is not one of those asked for; see --label" in result.out
    assert {path.name for path in team.out.parent.iterdir()} == {"corpus.jsonl", "schema.json"}
    assert team.out.read_bytes() == b""


def test_a_build_says_when_a_reward_lets_in_rejected_runs(team, world):
    overruled, _ = accepted(world), answered(world.review(), False).merge()
    team.harvest()
    team.label(overruled, "rejected")
    said = team.run("corpus", "build", "--min-reward", 0.1).err
    assert "--min-reward let in: 2, of which a person's label rejected 1." in said
    assert "let in" not in team.run("corpus", "build", "--min-reward", 0.1, "--label", "rejected").err


@pytest.mark.parametrize(
    ("stacks", "warning"),
    [
        (["go"] * 5, "Every run has the same stack (go), so --stratify-by dropped 2 and balanced nothing"),
        (["go"] * 4 + ["rust"], "The stack go is still 75% of the corpus"),
        (["go"] * 3 + ["rust"] * 2, ""),
    ],
)
def test_a_build_says_when_stratifying_leaves_it_unbalanced(team, world, stacks, warning):
    reviews = [world.review() for _ in stacks]
    team.github.publish()
    for review, stack in zip(reviews, stacks, strict=True):
        team.sql("UPDATE runs SET skill = ? WHERE session_id = ?", stack, review.session_id)
    team.build("--include-all-labels", "--stratify-by", "stack")
    assert [each[: len(warning)] for each in team.summary["warnings"]] == ([warning] if warning else [])


def test_a_dry_run_counts_and_writes_nothing(team, world):
    accepted(world)
    team.harvest()
    summary = team.run("corpus", "build", "--out", team.out, "--dry-run", "--json").json
    assert (summary["after_stratify"], summary["emitted"], team.out.parent.exists()) == (1, 0, False)


def test_schema_only_reads_no_archive_and_keeps_the_corpus(team, world):
    accepted(world)
    team.harvest()
    records = team.build()
    assert team.build("--emit-schema-only", "--archive-dir", "nowhere") == records
    assert not team.out.with_name("lineage.json").exists()


def test_the_stack_cap_keeps_the_first_by_session(team, world):
    python = [accepted(world, scene=scenes()[0]) for _ in range(8)]
    go = [accepted(world, scene=scenes()[1]) for _ in range(2)]
    team.harvest()
    assert list(team.build("--stratify-by", "stack")) == sorted([*sorted(ids(*python))[:6], *ids(*go)])
    assert (team.summary["after_filters"], team.summary["dropped"]) == (10, {"stack_cap": 2})
    few = team.build("--stratify-by", "stack", "--max-stack-share", 0.01)
    assert Counter(record["stack"] for record in few.values()) == {"python": 1, "go": 1}


def test_no_spelling_of_an_excluded_repository_gets_through(team, world, github):
    world.repository("ann/sentry", parent="getsentry/sentry")
    world.repository("bo/errors", parent="ann/sentry")
    renamed = world.repository("acme/old-name").recorded
    renamed.facts = replace(renamed.facts, name="calcom/cal.com")
    github.aliases["calcom/cal.com"] = "acme/old-name"
    for slug in ("ann/sentry", "bo/errors", "acme/old-name", "acme/listed"):
        accepted(world, slug)
    accepted(world, manifest={"git": {"repo_slug": "Grafana/GRAFANA"}})
    accepted(world, manifest={"git": {"remote_url": "git@127.0.0.1:Keycloak/keycloak.git"}})
    world.review(manifest={"pr": {"repo": "discourse/Discourse", "number": 1}})
    kept = accepted(world)
    assert team.harvest()["errors"] == 0
    (team.archive / "exclusion.txt").write_bytes(b"\xef\xbb\xbf# ours\r\n\r\n https://github.com/Acme/Listed.git \r\n")
    assert set(team.build("--include-all-labels", "--allow-copyleft", "getsentry/sentry")) == ids(kept)
    assert team.summary["dropped"] == {"excluded": 7}


def test_copyleft_needs_allowing(team, world):
    for name, licence in {"gpl": "GPL-3.0", "agpl": "AGPL-3.0", "lgpl": "LGPL-2.1", "listed": None}.items():
        world.repository(f"acme/{name}", licence)
    gpl, lgpl, listed = (accepted(world, f"acme/{name}") for name in ("gpl", "lgpl", "listed"))
    world.review("acme/agpl").fix(0, 1)
    team.harvest()
    (team.archive / "copyleft.txt").write_text("acme/listed\n")
    assert set(team.build("--include-all-labels")) == ids(lgpl)
    assert set(team.build("--allow-copyleft", "Acme/GPL", "--allow-copyleft", "acme/listed")) == ids(gpl, lgpl, listed)


def test_a_new_licence_reaches_a_pinned_build(team, world):
    review = accepted(world)
    team.harvest()
    pin = now().isoformat()
    review.repository.recorded.facts = replace(review.repository.recorded.facts, licence="AGPL-3.0")
    world.review()
    team.harvest()
    assert (team.build("--as-of", pin), team.summary["dropped"]["copyleft"]) == ({}, 2)


def test_an_outcome_that_was_not_yet_valid_leaves_no_trace(team, world):
    review, _ = accepted(world), accepted(world)
    review.pull.closed_at = review.pull.closed_at.replace(day=9, hour=0, minute=30)
    team.harvest()
    team.sql_on_both("UPDATE label_observations SET observed_at = '2026-01-08T00:00:00+00:00'")
    for spelling in ("2026-01-09", "2026-01-09T01:29:00+01:00", "2026-01-09 00:29z"):
        assert team.build("--as-of", spelling) == {}
        record = team.build("--as-of", spelling, "--min-reward", 1)[review.session_id]
        assert (record["outcome_label"], record["composite_reward"]) == (None, 1.0)
        assert not any(word in json.dumps(record) for word in ("rubric", "posterior", "prior", "false_positive"))
        assert team.summary["dropped"] == {"archived_later": 1}
    assert set(team.build("--as-of", "2026-01-09T01:30:00+01:00")) == ids(review)


@pytest.mark.parametrize("seed", range(3))
def test_a_pinned_build_keeps_its_bytes_whatever_comes_later(team, world, seed):
    chance, sessions = random.Random(seed), list(populate(world, ["acme/shop", "acme/warehouse"], runs=16, seed=seed))
    waiting = [world.review().open_pull().post(0), world.review()]
    team.harvest()
    team.build("--include-all-labels")
    pin, pinned = json.loads(team.out.with_name("lineage.json").read_text())["as_of"], team.out.read_bytes()
    waiting[0].fix(0).merge()
    answered(waiting[1], True, linked=False).merge()
    accepted(world).archived_at = now()
    team.harvest("--refresh")
    for session in chance.sample(sessions, 4):
        team.run("corpus", "label", session, "--outcome", chance.choice(["accepted", "rejected", "unknown"]))
    team.build("--include-all-labels")
    assert team.out.read_bytes() != pinned
    team.build("--include-all-labels", "--as-of", pin)
    assert team.out.read_bytes() == pinned


def test_the_outcomes_of_daydreams_own_harvest_are_ignored(team, world):
    review = answered(world.review(), False).merge()
    team.github.publish()
    theirs = (
        "INSERT INTO label_observations (session_id, observed_at, labels, labeler_version, has_posterior) "
        """VALUES (?, ?, '["accepted"]', '2026.05.28-2', 1)"""
    )
    team.sql(theirs, review.session_id, now().isoformat())
    result = team.run("corpus", "build", "--json")
    assert (result.json["emitted"], result.json["only_other_labeler"]) == (0, 1)
    assert "daydream corpus harvest" in result.err
    assert set(team.build("--any-labeler")) == ids(review)
    team.harvest()
    team.sql(theirs, review.session_id, now().isoformat())
    assert team.build("--include-all-labels")[review.session_id]["outcome_label"] == "rejected"
    assert team.harvest()["skipped"] == 1


CHANGES = {
    "a person's label": lambda team, review: team.label(review, "rejected"),
    "the review": lambda team, review: (team.folder(review) / "review-output.md").write_text("Another review"),
    "the index": lambda team, review: team.sql("UPDATE runs SET grounding_rate = 0.25"),
    "a rubric, by hand": lambda team, review: team.sql_on_both("UPDATE label_observations SET rubric_json = '{}'"),
    "an account": lambda team, review: (team.archive / "daydream-assets-accounts.json").write_text(
        json.dumps({review.session_id: ["late-comer"]})
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_cached_build_follows_whatever_changed(team, world, change):
    review = answered(world.review(), True).merge()
    team.harvest()
    (team.folder(review) / "review-output.md").write_text("Thanks, @late-comer")
    before = team.build("--include-all-labels")
    CHANGES[change](team, review)
    cached = team.build("--include-all-labels")
    assert cached == team.build("--include-all-labels", "--cache-dir", "empty") != before


def test_a_pull_request_number_beyond_64_bits_stops_no_build(team, world):
    odd, usual = accepted(world), accepted(world)
    team.harvest()
    for path in team.archive.glob("index.db*"):
        path.unlink()
    (team.archive / "daydream-assets.db").unlink()
    team.edit(odd, "manifest.json", lambda manifest: manifest["pr"].update(number=10**20))
    assert team.build("--include-all-labels").keys() == ids(odd, usual)


def test_secrets_are_redacted_and_counted(team, world):
    key = "ghp_" + "a1B2" * 9
    scene = replace(scenes()[0], findings=[replace(scenes()[0].findings[0], title=f"The key {key} is committed")])
    accepted(world, scene=scene)
    team.harvest()
    team.build()
    assert key not in team.out.read_text()
    assert json.loads(team.out.with_name("lineage.json").read_text())["counts"]["redactions"] == 2


def test_a_barred_repository_stays_out_when_its_runs_could_not_be_annotated(team, world, github):
    world.repository("ann/sentry", parent="getsentry/sentry")
    world.repository("acme/editor", "GPL-3.0")
    accepted(world, "ann/sentry"), accepted(world, "acme/editor")
    github.git_fault = lambda _: (500, b"", {})
    assert team.harvest()["errors"] == 2
    assert team.build("--include-all-labels", "--cache-dir", "empty") == {}


def test_a_listed_repository_stays_out_under_its_new_name(team, world, github):
    github.aliases["acme/old"] = "acme/shop"
    accepted(world, manifest={"pr": {"repo": "acme/old", "number": 1}}), accepted(world)
    team.harvest()
    (team.archive / "exclusion.txt").write_text("acme/old")
    assert (team.build(), team.summary["dropped"]) == ({}, {"excluded": 2})
