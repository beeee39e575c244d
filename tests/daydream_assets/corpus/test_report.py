import random

import polars as pl
import pytest
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from daydream_assets.corpus.report.figures import auc
from daydream_assets.demo.scenes import scenes
from daydream_assets.demo.stories import answered, populate
from tests.support.processes import chromium


def scored(seed, runs):
    chance = random.Random(seed)
    accepted = [chance.random() < 0.6 for _ in range(runs)]
    rewards = [round(chance.gauss(0.1 * each, 0.2), 1) for each in accepted]
    return pl.DataFrame({"outcome": ["accepted" if each else "rejected" for each in accepted], "reward": rewards})


def test_the_auc_is_scikit_learns_and_its_interval_covers_the_truth():
    large = scored(0, 50_000)
    truth = roc_auc_score(large["outcome"] == "accepted", large["reward"])
    assert auc(large).value == pytest.approx(truth)
    covered = [(each := auc(scored(seed, 150))).low <= truth <= each.high for seed in range(1, 201)]
    assert 0.9 <= sum(covered) / len(covered) <= 0.99


@pytest.mark.parametrize(
    ("verdicts", "says"),
    [(("consistent", "contradicts"), "Yes."), (("contradicts", "consistent"), "No:"), (("uncertain",) * 2, "Not that")],
)
def test_the_report_says_whether_the_reward_predicts_acceptance(team, world, verdicts, says):
    for _ in range(10):
        for agrees, verdict in zip((True, False), verdicts, strict=True):
            answered(world.review(verdicts=[verdict]), agrees).merge()
    team.harvest()
    assert team.run("corpus", "report", "--out", "report.html", "--json").json["runs"] == 20
    assert f"<strong>{says}" in (team.root / "report.html").read_text()


def test_an_archive_with_no_outcome_gets_a_report(team, world):
    world.review()
    team.github.publish()
    assert team.run("corpus", "report", "--json").json["auc"] is None
    assert "it had not been harvested yet" in (team.root / "data/report.html").read_text()


@pytest.mark.external
def test_in_a_browser_it_draws_its_plots_loads_nothing_and_shows_text_as_text(team, world, monkeypatch):
    from playwright.sync_api import sync_playwright

    markup = '<img src="x" onerror="document.title = 1">'
    populate(world, ["acme/shop"], runs=30, seed=1)
    answered(
        world.review(scene=replace(scenes()[0], findings=[replace(scenes()[0].findings[0], severity=markup)])), True
    ).merge()
    answered(world.review("grafana/grafana"), True).merge()
    team.harvest()
    team.run("corpus", "report", "--out", "report.html")
    monkeypatch.undo()  # the browser needs the real PATH
    with sync_playwright() as playwright:
        page, requests = playwright.chromium.launch(executable_path=chromium()).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url := (team.root / "report.html").as_uri())
        text = page.inner_text("body")
        assert (markup in text, "grafana" in text, page.locator("img, script").count(), requests) == (
            True,
            False,
            0,
            [url],
        )
        assert page.locator("h3").count() == 10
        assert page.locator("svg.bar rect.accepted").first.bounding_box()["width"] > 20
        assert page.locator("circle").count() > 1
