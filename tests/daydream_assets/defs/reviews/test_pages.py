"""What a person reads on a run's page, and on the corpus's."""

import shutil

import dagster as dg
import pytest
from markdown_it import MarkdownIt

from daydream_assets.demo.stories import answered
from tests.support.launching import STAGES, materialize, shown


def words(markdown):
    tokens = (token for block in MarkdownIt().parse(markdown) for token in block.children or ())
    return [token.content for token in tokens if token.type == "text"]


def test_a_runs_page_says_what_explain_says(team, world, instance):
    review = answered(world.review(), True, False).merge()
    team.github.publish()
    materialize(instance, ["sync"])
    page = shown(instance, "label", review.session_id)
    explained = " ".join(team.run("corpus", "explain", review.session_id).out.split())
    lines = words(page["findings"]) + words(page["reward in detail"])
    assert [line for line in lines if line not in explained] == []
    assert all(flaw.title in "\n".join(lines) for flaw in review.scene.findings)
    for thread in review.threads:
        assert f"]({thread.replies[0].url})" in page["findings"]
    assert page["in the corpus"] == "No: its outcome is not one of those asked for."


def test_a_findings_title_stays_text(team, world, instance):
    title, review = "![x](//example.test/x) <b>*a*</b> `c` &amp;", world.review()
    team.github.publish()
    team.edit(review, "findings.json", lambda doc: doc["findings"][0].update(title=title))
    materialize(instance, ["sync"])
    assert any(line.endswith(title) for line in words(shown(instance, "label", review.session_id)["findings"]))


def test_sync_shows_a_label_given_elsewhere_once(team, world, instance):
    review = answered(world.review(), True).merge()
    team.github.publish()
    materialize(instance, ["sync"])
    assert shown(instance, "label", review.session_id)["in the corpus"].startswith("Yes: ")
    team.label(review, "rejected")
    first, second = (materialize(instance, ["sync"]).get_asset_materialization_events() for _ in range(2))
    assert shown(instance, "label", review.session_id)["in the corpus"].startswith("No: ")
    assert len(first) > len(second) == 1


@pytest.mark.parametrize("ranged", [True, False])
def test_an_older_runs_pages_follow_when_a_new_run_takes_its_threads(team, world, instance, ranged):
    new = answered(world.review(), True, False).merge()
    older = world.review(scene=new.scene, manifest={"pr": new.manifest["pr"], "git": {"head_sha": new.head}})
    older.path, older.archived_at = new.path, new.archived_at
    team.github.publish(index=False)
    (team.folder(older) / "findings.json").unlink()
    waiting = shutil.move(team.folder(new), team.root / "on its way")
    materialize(instance, ["sync"])
    assert shown(instance, "label", older.session_id)["decided_by"] == "pull request"
    shutil.move(waiting, team.folder(new))
    instance.add_dynamic_partitions("session", [new.session_id])
    materialize(instance, *((STAGES, [new.session_id]) if ranged else (["sync"],)))
    for page in ("annotation", "label"):
        assert "discussion_r" not in shown(instance, page, older.session_id)["findings"]
    assert shown(instance, "label", older.session_id)["decided_by"] != "pull request"


def test_the_corpus_is_described_in_plain_words(team, world, instance):
    kept, _ = (answered(world.review(), side).merge() for side in (True, False))
    team.github.publish()
    materialize(instance, ["sync", "corpus"])
    page = instance.get_latest_materialization_event(dg.AssetKey("corpus")).asset_materialization.metadata
    assert (page["runs in the archive"].value, page["runs written"].value) == (2, 1)
    assert [row.data for row in page["dropped"].records] == [
        {"runs": 1, "why": "its outcome is not one of those asked for"}
    ]
    assert [row.data for row in page["preview"].records] == [
        {
            "run": kept.session_id[:8],
            "reviewed": f"acme/shop#{kept.number}",
            "outcome": "accepted",
            "findings": len(kept.scene.findings),
            "first finding": kept.scene.findings[0].title,
        }
    ]


def test_sync_and_an_export_count_sessions(team, world, instance):
    answered(world.review(), True).merge()
    world.review()
    team.github.publish()
    materialize(instance, ["sync", "export"])
    page = instance.get_latest_materialization_event(dg.AssetKey("export")).asset_materialization.metadata
    assert (page["sessions in the archive"].value, page["sessions written"].value) == (2, 1)
    assert [row.data["sessions"] for row in page["dropped"].records] == [1]
    assert shown(instance, "sync")["sessions considered"] == 2
