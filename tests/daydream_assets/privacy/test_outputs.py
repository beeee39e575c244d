import json

from daydream_assets.demo.scenes import scenes
from daydream_assets.demo.stories import answered
from tests.support.exports import export


def test_no_account_on_the_pull_request_and_no_address_leaves_the_archive(team, world):
    review = answered(world.review(), True).merge()
    review.pull.author = "jane-doe"
    opening, poster = review.pull.threads[0].opening, "sam-posts"
    opening.author, opening.by_bot = poster, False
    team.harvest()
    said = f"Posted by {poster} on jane-doe/fix-login; write to jane@acme.io"
    team.edit(review, "trajectory.json", lambda doc: doc["steps"][0].update(message=said))
    (team.folder(review) / "review-output.md").write_text(said)
    with (team.folder(review) / "diff.patch").open("a") as diff:
        diff.write(f"--- /dev/null\n+++ b/notes.md\n@@ -0,0 +1 @@\n+{said}\n")
    team.sql("UPDATE runs SET branch = 'jane-doe/fix-login'")
    (record,) = team.build().values()
    clean = "Posted by reviewer on reviewer/fix-login; write to someone@example.com"
    assert (record["review_output"], record["code_context"]["branch"]) == (clean, "reviewer/fix-login")
    rows = export(team)
    assert all(clean in json.dumps(rows[name]) for name in ("sft", "kto", "prompt", "agent"))
    assert [word for word in ("jane", poster) if word in json.dumps([rows, record])] == []


def test_rows_are_counted_by_licence_and_by_privacy(team, world):
    world.repository("acme/vault", None, private=True)
    for scene, slug in zip(scenes(), ["acme/shop", "acme/shop", "acme/vault"], strict=False):
        answered(world.review(slug, scene=scene), True).merge()
    team.harvest()
    built = team.run("corpus", "build", "--out", "out/corpus.jsonl")
    assert "licences: 2 MIT, 1 none\nfrom private repositories: 1\n" in built.out
    rows = [row for each in export(team).values() for row in each]
    private = sum(row["repository"] == "acme/vault" for row in rows)
    counts = json.loads((team.root / "export/lineage.json").read_text())["counts"]
    assert (counts["licences"], counts["private"]) == ({"MIT": len(rows) - private, "none": private}, private)
    card = (team.root / "export/README.md").read_text()
    assert f"| none | {private} |\n\nRows from private repositories: {private}. Check" in card
    team.run("corpus", "report", "--out", "report.html")
    assert "1 come from private repositories" in (team.root / "report.html").read_text()


def test_strong_copyleft_is_barred_and_weak_is_not(team, world):
    barred, allowed = ["EUPL-1.2", "OSL-3.0", "SSPL-1.0", "CECILL-2.1"], ["LGPL-3.0", "MPL-2.0", "CECILL-B"]
    for licence in barred + allowed:
        world.repository(f"acme/{licence.lower()}", licence)
        answered(world.review(f"acme/{licence.lower()}"), True).merge()
    team.harvest()
    counts = team.run("corpus", "build", "--out", "out/corpus.jsonl", "--json").json
    assert (counts["dropped"], set(counts["licences"])) == ({"copyleft": len(barred)}, set(allowed))
