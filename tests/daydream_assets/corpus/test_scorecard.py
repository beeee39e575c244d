import shutil
from datetime import timedelta

import pytest

from daydream_assets.demo.review import MAINTAINER
from daydream_assets.demo.stories import answered
from tests.support.mining import NO, YES, Miner, by_bot
from tests.support.processes import chromium, on_a_terminal

COLUMNS = (
    "accepted",
    "lines_changed",
    "rejected",
    "mixed_replies",
    "ignored",
    "unclear",
    "abandoned",
    "commits_gone",
    "overruled",
)


def scores(team, *options):
    return {row["reviewer"]: row for row in team.run("corpus", "reviewers", "--json", *options).json}


def counts(row):
    assert row["findings"] == sum(row[name] for name in COLUMNS)
    return {name: row[name] for name in (*COLUMNS, "too_late") if row[name]}


def late(pull):
    pull.clock += timedelta(hours=1)
    return by_bot(pull)


def test_each_finding_counts_in_one_column_and_only_merged_timely_ones_are_in_the_share(team, world):
    by_bot(world.pull_request()).reply(0, YES).merge()
    by_bot(world.pull_request()).fix(0).merge()
    by_bot(world.pull_request()).reply(0, NO).merge()
    by_bot(world.pull_request()).reply(0, NO).reply(0, YES, MAINTAINER).merge()
    by_bot(by_bot(world.pull_request())).merge()
    by_bot(world.pull_request()).reply(0, YES).close()
    late(world.pull_request().merge())
    late(world.pull_request().merge()).reply(0, YES)
    by_bot(world.pull_request())
    mined = Miner(team).mine()
    row = scores(team)["coderabbit"]
    assert counts(row) == {
        **dict.fromkeys(("accepted", "lines_changed", "rejected", "mixed_replies", "abandoned"), 1),
        **dict.fromkeys(("ignored", "too_late"), 2),
    }
    assert (row["acted_on"], row["rated"], row["acted_on_share"], row["pull_requests"]) == (2, 6, 0.3333, 6)
    assert mined["scorecard"] == [row]


def placed(pull, **place):
    for name, value in place.items():
        setattr(pull.threads[0], name, value)
    return pull


def changed_elsewhere(pull):
    return pull.push({pull.path: pull.scene.text + "more()\n"})


def rewritten(pull):
    text = pull.scene.text.replace(pull.scene.findings[0].old, "".join(f"    step({n})\n" for n in range(45)))
    return pull.push({pull.path: text})


UNANSWERED = {
    "a rewrite": (rewritten, "unclear"),
    "a deleted file": (lambda pull: pull.push({pull.path: None}), "unclear"),
    "a file that is no longer text": (lambda pull: pull.push({pull.path: "\0\1"}), "unclear"),
    "on a whole file that changed": (lambda pull: changed_elsewhere(placed(pull, line=None)), "unclear"),
    "on a removed line of one": (lambda pull: changed_elsewhere(placed(pull, on_removed_lines=True)), "unclear"),
    "an unread reply and a change": (lambda pull: changed_elsewhere(pull.reply(0, "Like this?")), "unclear"),
    "on a whole file that did not": (lambda pull: placed(pull, line=None), "ignored"),
    "on a removed line of that": (lambda pull: placed(pull, on_removed_lines=True), "ignored"),
    "only other lines changed": (changed_elsewhere, "ignored"),
}


@pytest.mark.parametrize(("happens", "column"), UNANSWERED.values(), ids=UNANSWERED)
def test_what_cannot_be_told_is_not_ignored_and_is_no_label(team, miner, world, happens, column):
    happens(by_bot(world.pull_request())).merge()
    [row] = miner.mine()["scorecard"]
    assert (counts(row), row["rated"]) == ({column: 1}, column == "ignored")
    assert miner.findings() == [("coderabbit", "contested", "merged_unanswered")]
    assert ("Unclear:" in team.run("corpus", "reviewers").out) is (column == "unclear")


def test_daydreams_posted_findings_count_once_and_licences_bar_nothing(team, world):
    world.repository("acme/editor", "GPL-3.0")
    answered(world.review("acme/editor"), True).merge()
    world.review("acme/editor").fix(0, 1)
    team.harvest()
    Miner(team).mine("acme/editor")
    assert {name: counts(row) for name, row in scores(team).items()} == {"daydream": {"accepted": 1}}


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("accepted", {"accepted": 1, "overruled": 1}),
        ("rejected", {"rejected": 1, "overruled": 1}),
        ("contested", {"accepted": 1, "rejected": 1}),
        ("unknown", {"overruled": 2}),
    ],
)
def test_a_persons_label_sets_aside_what_it_contradicts_from_when_it_was_given(team, world, label, expected):
    review = answered(world.review(), True, False).merge()
    team.harvest()
    before = team.latest(review)["observed_at"]
    team.label(review, label)
    assert counts(scores(team)["daydream"]) == expected
    assert counts(scores(team, "--as-of", before)["daydream"]) == {"accepted": 1, "rejected": 1}
    assert scores(team, "--as-of", "2026-01-01") == {}


def test_it_filters_and_breaks_down(team, world):
    by_bot(world.pull_request(), body="_⚠️ Potential issue_ | _🟠 Major_\n\n**Unescaped**\n\nIt is SQL.").merge()
    later = world.pull_request("acme/billing")
    later.clock += timedelta(days=40)
    by_bot(later).reply(0, YES).merge()
    Miner(team).mine("acme")

    def groups(by):
        return [(row[by], row["accepted"]) for row in team.run("corpus", "reviewers", "--json", "--by", by).json]

    assert groups("severity") == [("high", 0), ("unstated", 1)]
    assert groups("month") == [("2026-01", 0), ("2026-02", 1)]
    assert groups("repository") == [("acme/billing", 1), ("acme/shop", 0)]
    assert counts(scores(team, "--repo", "Acme/Shop")["coderabbit"]) == {"ignored": 1}
    assert counts(scores(team, "--since", "2026-02-01")["coderabbit"]) == {"accepted": 1}
    assert counts(Miner(team).mine("acme/shop")["scorecard"][0]) == {"ignored": 1}
    assert "Did you mean acme/shop?" in team.run("corpus", "reviewers", "--repo", "acme/shpo").err
    assert [team.run("corpus", "reviewers", each, "day").status for each in ("--by", "--since", "--as-of")] == [2] * 3


def test_a_problem_that_two_reviewers_found_is_unique_to_neither(team, world):
    review = answered(world.review(), True, True)
    review.comment(0, "cursor", "A quote in `customer` changes the statement: use a parameter.", by_bot=True).merge()
    by_bot(world.pull_request(), "cursor").merge()
    team.harvest()
    Miner(team).mine()
    found = {name: (row["compared"], row["unique"], row["unique_acted_on"]) for name, row in scores(team).items()}
    assert found == {"daydream": (2, 1, 1), "bugbot": (1, 0, 0)}


def three_reviewers(world):
    for n in range(12):
        pull = by_bot(by_bot(by_bot(world.pull_request()), "cursor"), "acme-lint", "<img src=x> is `hidden` here.")
        pull.reply(0, YES).reply(1, YES if n else NO).reply(2, NO).merge()


def test_mining_ends_on_the_table_which_says_who_cannot_be_told_apart(team, world):
    three_reviewers(world)
    team.github.publish()
    printed = team.run("corpus", "mine", "acme/shop", "--gh-spacing-sec", "0").out
    assert printed == team.run("corpus", "reviewers").out
    assert "bugbot 92% 65-99% 12 11 0 1 0 0 1.0 0" in " ".join(printed.split())
    assert [line for line in printed.splitlines() if "told apart" in line] == [
        "coderabbit and bugbot cannot be told apart on these findings."
    ]
    assert all(each in " ".join(printed.split()) for each in ("review bodies", "not the same as right"))


def test_a_narrow_terminal_gets_every_column_and_no_line_that_wraps(team, world, monkeypatch):
    three_reviewers(world)
    team.github.publish()
    wide = team.run("corpus", "mine", "acme/shop", "--gh-spacing-sec", "0").out
    monkeypatch.setenv("COLUMNS", "60")
    narrow = on_a_terminal("-m", "daydream_assets", "corpus", "reviewers", stream="stdout")

    def figures(printed):
        return [cell for line in printed.splitlines() if line.startswith("bugbot  ") for cell in line.split()[1:]]

    assert figures(narrow) == figures(wide) != []
    assert max(map(len, narrow.splitlines())) <= 60 < max(map(len, wide.splitlines()))


@pytest.mark.external
def test_the_report_leads_with_it_and_fits_a_phone(team, world, monkeypatch):
    from playwright.sync_api import sync_playwright

    three_reviewers(world)
    Miner(team).mine()
    shutil.rmtree(team.archive / "runs")
    assert team.run("corpus", "report", "--repo", "acme/shop", "--json").json["runs"] == 36
    monkeypatch.undo()  # the browser needs the real PATH
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page(viewport={"width": 360, "height": 700})
        page.goto((team.root / "data/report.html").as_uri())
        assert page.locator("h2").all_inner_texts() == ["Reviewers", "Outcomes"]
        assert all(each in page.text_content("body") for each in ("--repo acme/shop", "/archive", "is `hidden` here"))
        assert (page.locator("img").count(), page.locator("a[href*='/pull/12#discussion_r']").count()) == (0, 3)
        overflowing = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.outerHTML)"
        assert page.eval_on_selector_all("html, th, td", overflowing) == []
