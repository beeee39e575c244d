"""What the training formats hold, from archived runs and mined reviews."""

import re

import pytest
from msgspec.structs import replace

from daydream_assets.corpus.export.answers import NO_FINDINGS, read_answer
from daydream_assets.demo.review import AUTHOR, MAINTAINER
from daydream_assets.demo.scenes import scenes
from daydream_assets.demo.stories import answered
from tests.support.exports import export, save_word_tokenizer
from tests.support.mining import NO, SAID, YES, Miner, by_bot, suggested

ALL_TRAIN = ("--split-by", "time", "--test-from", "2100-01-01")


def mined(team, *options):
    Miner(team).mine()
    return export(team, *options)


def prompt_of(row):
    return row["prompt"][0]["content"]


def answer_of(row):
    return read_answer(row["completion"][0]["content"])


def approved(pull):
    pull.merge().pull.approved_commit = pull.head
    return pull


def numbered_scene(number):
    return replace(scenes()[0], text=scenes()[0].text + "".join(f"v{number}_{n} = {n}\n" for n in range(40)))


def test_a_mined_finding_says_whose_it_is_and_can_be_selected(team, world):
    pull = suggested(world.pull_request()).comment(1, MAINTAINER, f"@{AUTHOR} this divides by zero.")
    reviewed = pull.head
    pull.reply(1, NO).fix(0).merge()
    copilot, person = mined(team)["findings"]
    assert (copilot["reviewer"], copilot["reviewed_commit"]) == ("copilot", reviewed)
    assert copilot["suggestion"].strip() == pull.scene.findings[0].new.strip()
    assert (person["reviewer"], person["body"]) == ("person", "@reviewer this divides by zero.")
    assert person["evidence_url"] != person["url"] != copilot["url"]
    assert export(team, "--reviewer", "Copilot")["findings"] == [copilot]
    assert export(team, "--evidence", "reply")["findings"] == [person]
    assert "Did you mean copilot?" in team.run("corpus", "export", "--reviewer", "copilt").err
    assert team.run("corpus", "export", "--as-of", "2026-01-01", "--json").json["rows"] == {}
    (team.archive / "exclusion.txt").write_text("acme/shop")
    assert team.run("corpus", "export", "--json").json["dropped"] == {"excluded": 2}


def test_every_reviewers_findings_on_a_commit_are_one_row_with_each_problem_once(team, world):
    review = answered(world.review(), True)
    said = review.scene.findings[0]
    by_bot(review, body=f"{said.title}. {said.body}").reply(1, YES)
    by_bot(review, "acme-lint", body=said.body).reply(2, NO)
    review.comment(1, MAINTAINER, "This divides by zero. Guard it.").reply(3, YES).merge()
    team.harvest()
    rows = mined(team)
    (sft,), (prompt,) = rows["sft"], rows["prompt"]
    assert [(each.title, each.body) for each in answer_of(sft)] == [
        (said.title, said.body),
        ("This divides by zero.", "Guard it."),
    ]
    assert (len(rows["findings"]), len(sft["session_ids"]), prompt["rejected_findings"]) == (5, 2, [])
    assert f"\nTitle: {review.pull.title}\n" in prompt_of(sft)
    assert [warning.split()[0] for warning in team.summary["warnings"]] == ["kto's", "dpo", "test"]
    assert "KTO needs both" in team.run("corpus", "export", "--out", "export", "--format", "kto", *ALL_TRAIN).err
    assert team.run("corpus", "verify", "export").status == 0


@pytest.mark.parametrize(("share", "clean"), [(0, 0), (0.2, 1), (0.5, 4), (1, 6)])
def test_clean_changes_make_up_their_share(team, world, share, clean):
    for number in range(4):
        by_bot(world.pull_request(scene=numbered_scene(number))).reply(0, YES).merge()
    by_bot(world.pull_request(scene=numbered_scene(4))).merge()
    for number in range(5, 11):
        approved(world.pull_request(scene=numbered_scene(number)))
    rows = mined(team, "--clean-share", share, *ALL_TRAIN)
    silent = {row["id"] for row in rows["sft"] if row["completion"][0]["content"] == NO_FINDINGS}
    assert silent == {row["id"] for row in rows["prompt"] if row["clean"]}
    assert (len(silent), team.summary["clean"], len(rows["prompt"])) == (clean, clean, 4 + clean)


def test_a_person_can_say_that_a_change_was_not_clean(team, world):
    approved(world.pull_request())
    (row,) = mined(team)["sft"]
    team.run("corpus", "label", row["session_id"], "--outcome", "rejected")
    assert team.run("corpus", "export", "--json").json["rows"] == {}


def with_diff(team, world, diff, *places):
    """An accepted finding at each place: a path, a line, and whether that is a removed line."""
    pull = world.pull_request()
    for position, (path, line, removed) in enumerate(places):
        by_bot(pull, body=f"Problem {position}. {SAID}").reply(position, YES)
        thread = pull.pull.threads[-1]
        thread.path, thread.line, thread.on_removed_lines = path, line, removed
        thread.first_line = None
    pull.merge()
    Miner(team).mine()
    next(team.archive.glob("mined/*/diff.patch")).write_text(diff)


def new_file(path, lines):
    added = "".join(f"+{line}\n" for line in lines)
    return f"diff --git a/{path} b/{path}\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n{added}"


def test_an_answer_names_only_what_its_prompt_shows(team, world):
    diff = "--- a/a.py\n+++ b/a.py\n@@ -20,4 +10,3 @@ def f():\n one\n-two\n-three\n+TWO\n four\n"
    with_diff(team, world, diff, ("a.py", 22, True), ("a.py", 90, False), ("elsewhere.py", 1, False))
    rows = export(team)
    (sft,) = rows["sft"]
    assert prompt_of(sft).endswith("File: a.py\n@@ -20,4 +10,3 @@ def f():\n10  one\n-two\n-three\n11 +TWO\n12  four\n")
    assert [(each.path, each.line) for each in answer_of(sft)] == [("a.py", None), ("a.py", 11)]
    assert ([bool(row["diff_hunk"]) for row in rows["findings"]], team.summary["not_in_a_prompt"]) == (
        [True, False, False],
        1,
    )


@pytest.mark.parametrize("diff", ["", "--- a/a.py\n+++ b/a.py\n@@ -1,9 +1,9 @@\n+cut short\n"])
def test_no_diff_gives_no_prompt(team, world, diff):
    with_diff(team, world, diff, ("a.py", 1, False))
    assert export(team).keys() == {"findings"}


def test_lines_keep_their_numbers_below_a_redacted_key(team, world):
    key = ["-----BEGIN RSA PRIVATE KEY-----", *["MIIEow" + "Ab1x" * 14] * 3, "-----END RSA PRIVATE KEY-----"]
    with_diff(team, world, new_file("a.py", ["first", *key, "between", *key, "last"]), ("a.py", 13, False))
    prompt = prompt_of(export(team)["sft"][0])
    assert ("\n7 +between\n" in prompt, prompt.endswith("\n13 +last\n"), "MIIE" in prompt) == (True, True, False)


@pytest.mark.parametrize("by_words", [False, True])
def test_a_big_change_is_split_to_fit(team, world, by_words):
    def lines(name, count):
        return [f"{name} = call({n}, 'some more words')" for n in range(1, count + 1)]

    sizes = {"a.py": 20, "quiet.py": 300, "b.py": 20, "long.py": 400}
    diff = "".join(new_file(path, lines(path, count)) for path, count in sizes.items())
    places = [("a.py", 3), ("b.py", 20), ("long.py", 1), ("long.py", 399)]
    with_diff(team, world, diff, *((*place, False) for place in places))
    save_word_tokenizer(team.root)
    rows = export(team, "--max-tokens", 600, *(["--tokenizer", team.root] if by_words else []))
    texts = [prompt_of(row) + row["completion"][0]["content"] for row in rows["sft"]]
    assert 450 < max(len(text.split()) if by_words else len(text) / 2.6 for text in texts) <= 600
    found = [(prompt_of(row), each) for row in rows["sft"] for each in answer_of(row)]
    assert [(each.path, each.line) for _, each in found] == places
    assert all(f"\n{each.line} +{each.path} = call({each.line}," in prompt for prompt, each in found)
    assert [row["id"] for row in rows["sft"]] == list({row["id"]: None for row in rows["prompt"]})


def test_a_tokenizer_that_cannot_be_read_is_named(team, world):
    world.review()
    team.github.publish()
    (team.root / "tokenizer.json").write_text("{}")
    assert "--tokenizer tokenizer.json gave no" in team.run("corpus", "export", "--tokenizer", "tokenizer.json").err


@pytest.mark.parametrize(
    ("later", "dropped"),
    [
        (new_file("a.py", ["x = f(1)", "y  = g(x)"]) + new_file("CHANGELOG.md", ["- Again"]), True),
        (new_file("a.py", ["x = f(1)", "z = h(x)"]), False),
    ],
)
def test_a_near_repeat_of_a_training_diff_stays_only_in_findings(team, world, later, dropped):
    first, second = (world.review(scene=replace(scenes()[n], path="a.py")) for n in (0, 1))
    second.clock = second.clock.replace(month=9)
    for review in (first, second):
        answered(review, True).merge()
    team.harvest()
    earlier = new_file("a.py", ["x = f(1)", "y = g(x)"]) + new_file("CHANGELOG.md", ["- First"])
    for review, diff in ((first, earlier), (second, later)):
        (team.folder(review) / "diff.patch").write_text(re.sub(r"a\.py", review.path, diff))
    rows = export(team, "--split-by", "time", "--test-from", "2026-08-01")
    in_test = {name for name, each in rows.items() if any(row["split"] == "test" for row in each)}
    assert in_test == ({"findings"} if dropped else rows.keys())
    assert team.summary["repeats"] == dict.fromkeys(rows.keys() - in_test, 1)


def test_all_the_sessions_of_a_pull_request_share_a_split(team, world):
    for number in range(12):
        pull = by_bot(world.pull_request(scene=numbered_scene(number))).reply(0, YES).fix(0)
        pull.comment(1, MAINTAINER, "This divides by zero.").reply(1, YES).merge()
    seen = {(row["pull_request"], row["split"]) for each in mined(team).values() for row in each}
    assert (len(seen), len(dict(seen)), len(dict(map(reversed, seen))) > 1) == (12, 12, True)
