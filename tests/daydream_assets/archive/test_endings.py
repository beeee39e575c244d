"""A run's files as Daydream 0.27 and later versions write them."""

import json

import pytest

from daydream_assets.demo.stories import answered

ABSENT, SUCCEEDED = {"ran": False, "status": "absent"}, {"ran": True, "status": "succeeded"}


def partial(world, **phases):
    states = {"merge": SUCCEEDED, "fix": ABSENT, "test": ABSENT} | phases
    return answered(world.review(manifest={"pipeline_status": "partial", "phase_states": states}), True).merge()


@pytest.mark.parametrize("index", [True, False])
def test_declining_the_fixes_keeps_a_run_in_the_default_corpus(team, world, index):
    declined = partial(world)
    others = [partial(world, merge=ABSENT), partial(world, fix={"ran": True, "status": "partial"})]
    team.github.publish(index=index)
    team.harvest(publish=False)
    assert (list(team.build()), team.summary["dropped"]) == ([declined.session_id], {"pipeline_status": 2})
    assert team.build("--pipeline-status", "succeeded") == {}
    assert set(team.build("--pipeline-status", "partial")) == {each.session_id for each in (declined, *others)}


@pytest.mark.parametrize(
    ("state", "status"), [("complete", "succeeded"), ("incomplete", "partial"), ("failed", "failed")]
)
def test_a_review_that_did_not_finish_is_no_success(team, world, state, status):
    review, declined = answered(world.review(grounding=None), True).merge(), partial(world)
    team.github.publish(index=False)
    for each in (review, declined):
        later = {"schema_version": 3, "kind": "review", "terminal_result": {"analysis_state": state}}
        team.edit(each, "findings.json", lambda doc, later=later: doc.update(later))
    team.harvest(publish=False)
    assert len(team.build()) == (2 if state == "complete" else 0)
    assert review.session_id in team.build("--pipeline-status", status)


@pytest.mark.parametrize("where", [lambda doc: doc, lambda doc: doc["findings"][-1]], ids=["file", "entry"])
def test_a_diagram_is_no_finding(team, world, where):
    review = answered(world.review(), True).merge()
    team.github.publish()
    diagram = {"fingerprint": "d" * 64, "path": "flow.md", "title": "Order flow"}
    team.edit(review, "findings.json", lambda doc: (doc["findings"].append(diagram), where(doc).update(kind="diagram")))
    team.harvest()
    assert "Order flow" not in team.latest(review)["rubric_json"]
    assert team.latest(review)["label"] == "accepted"


@pytest.mark.parametrize(
    "shape", [lambda issues: {"issues": issues, "verdicts": [{}, {}]}, list], ids=["0.27", "older"]
)
def test_the_stack_with_the_findings_wins_over_the_one_with_more_files(team, world, shape):
    review = world.review(manifest={"code_context": {"changed_files": ["api.py", "App.tsx", "Cart.tsx"]}})
    team.github.publish()
    for path in team.folder(review).glob("deep/stack-*"):
        path.unlink()
    for stack, issues in {"python": [{"id": 1}], "react": []}.items():
        (team.folder(review) / f"deep/stack-{stack}-records.json").write_text(json.dumps(shape(issues)))
    assert team.build("--include-all-labels")[review.session_id]["stack"] == "python"
