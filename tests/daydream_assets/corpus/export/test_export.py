import json

import pytest
from msgspec.structs import replace

from daydream_assets.corpus.options import FORMATS
from daydream_assets.demo.review import MAINTAINER
from daydream_assets.demo.scenes import scenes
from daydream_assets.demo.stories import answered, populate
from tests.support.exports import KEY, export


def splits(rows):
    return {(row["session_id"], row["split"]) for each in rows.values() for row in each}


def test_each_format_of_a_contested_run(team, world):
    review = answered(world.review(verdicts=["consistent", "contradicts"]), True, False).merge()
    team.harvest()
    rows, (good, bad) = export(team), review.scene.findings
    assert {name: len(each) for name, each in rows.items()} == {
        "findings": 2,
        "sft": 1,
        "messages": 1,
        "kto": 2,
        "dpo": 1,
        "prompt": 1,
    }
    assert {(row["session_id"], row["repository"], row["licence"]) for each in rows.values() for row in each} == {
        (review.session_id, "acme/shop", "MIT")
    }
    assert [
        (row["title"], row["body"], row["verdict"], row["outcome"], row["evidence"]) for row in rows["findings"]
    ] == [
        (good.title, good.body, "consistent", "accepted", "reply"),
        (bad.title, bad.body, "contradicts", "rejected", "reply"),
    ]
    assert bad.old in rows["findings"][1]["diff_hunk"]
    (sft,), (dpo,), (prompt,) = rows["sft"], rows["dpo"], rows["prompt"]
    assert f"\n7 +{review.scene.text.splitlines()[6]}\n" in sft["prompt"][0]["content"]
    assert (rows["messages"][0]["messages"], sft["id"]) == (sft["prompt"] + sft["completion"], prompt["id"])
    assert sft["completion"] == [{"role": "assistant", "content": f"[{review.path}:7] {good.title}\n{good.body}"}]
    assert [(row["completion"], row["label"]) for row in rows["kto"]] == [
        (dpo["chosen"], True),
        (dpo["rejected"], False),
    ]
    assert [each["title"] for each in prompt["accepted_findings"] + prompt["rejected_findings"]] == [
        good.title,
        bad.title,
    ]
    assert "| 1 |" in (team.root / "export/README.md").read_text()


def test_silence_and_a_closed_pull_request_make_no_example(team, world):
    world.review().open_pull().post(0).merge()
    world.review().open_pull().post(0).close()
    world.review().fix(0, 1)
    team.harvest()
    rows = export(team)
    assert (rows.keys(), len(rows["findings"])) == ({"findings"}, 4)
    assert {row["example"] for row in rows["findings"]} == {None}


@pytest.mark.parametrize(
    ("label", "left"), [("rejected", [False]), ("accepted", [True]), ("unknown", []), ("contested", [True, False])]
)
def test_a_persons_label_vetoes(team, world, label, left):
    review = answered(world.review(), True, False).merge()
    team.harvest()
    team.label(review, label)
    rows = export(team)
    assert ([row["label"] for row in rows["kto"]], len(rows["dpo"]), rows["agent"]) == (left, len(left) // 2, [])


def test_a_finding_that_only_its_thread_holds_is_exported(team, world):
    review = answered(world.review(), True).merge()
    team.github.publish()
    for name in ("findings.json", "deep/merged-items.json"):
        (team.folder(review) / name).unlink()
    team.harvest()
    assert [row["body"] for row in export(team)["findings"]] == [review.scene.findings[0].body]


def test_a_trajectory_becomes_chat_and_subagents_get_rows(team, world):
    review = answered(world.review(), True).merge()
    team.harvest()
    main = team.folder(review) / "trajectory.json"
    (main.parent / "trajectories").mkdir()
    (main.parent / "trajectories/explore.json").write_bytes(main.read_bytes())
    (team.root / "outside.json").write_text('{"steps": [{"source": "agent", "message": "not ours"}]}')
    reference = {"subagent_trajectory_ref": [{"trajectory_path": str(team.root / "outside.json")}]}
    left_out = [
        {"source": "agent", "message": "Dispatching.", "llm_call_count": 0, "observation": {"results": [reference]}},
        {"source": "agent", "message": "Copied.", "is_copied_context": True},
    ]
    read = {"function_name": "Read", "arguments": {"file_path": review.path}}
    embedded = [{"steps": [{"source": "agent", "message": [{"type": "text", "text": "Inner."}], "tool_calls": [read]}]}]
    team.edit(
        review, "trajectory.json", lambda doc: doc.update(steps=left_out + doc["steps"], subagent_trajectories=embedded)
    )
    own, inner, explore = export(team, "--format", "agent")["agent"]
    assert [each["trajectory"] for each in (own, inner, explore)] == [
        "trajectory.json",
        "trajectory.json#0",
        "trajectories/explore.json",
    ]
    assert [message["role"] for message in own["messages"]] == [
        "user",
        *["assistant", "tool"] * 2,
        "assistant",
        "user",
        "assistant",
    ]
    assert own["messages"][1]["tool_calls"][0]["function"] == {"name": "Read", "arguments": {"file_path": review.path}}
    assert own["messages"][2] == {
        "role": "tool",
        "name": "Read",
        "tool_call_id": "call_0",
        "content": review.scene.text,
    }
    assert (own["messages"], inner["messages"][1]["content"]) == (explore["messages"], "Inner.")


def test_long_rows_are_counted_and_dropped(team, world):
    answered(
        world.review(scene=replace(scenes()[0], text=scenes()[0].text + "pad = 'twenty letters'\n" * 5_000)), True
    ).merge()
    team.harvest()
    options = ("--format", "sft", "--format", "agent", "--max-tokens", 99_000, "--max-chars")
    assert export(team, *options, 100_000) == {}
    assert team.summary["too_long"] == {"sft": 1, "agent": 1}
    assert export(team, *options, 500_000).keys() == {"sft", "agent"}


def test_splits_agree_across_formats_and_as_the_archive_grows(team, world):
    populate(world, ["acme/shop"], runs=100, seed=1)
    team.harvest()
    before = splits(export(team))
    assert len(dict(before)) == len(before)
    assert 0.7 < [split for _, split in before].count("train") / len(before) < 0.9
    populate(world, ["acme/shop"], runs=20, seed=2)
    team.harvest()
    assert before < splits(export(team))
    assert len({split for _, split in splits(export(team, "--split-by", "repository"))}) == 1
    by_time = export(team, "--split-by", "time", "--validation-from", "2026-05-01", "--test-from", "2026-07-01")
    months = {(row["valid_at"][5:7], row["split"]) for row in by_time["findings"]}
    assert {month for month, split in months if split == "validation"} == {"05", "06"}
    assert min(month for month, split in months if split == "test") == "07"


def test_a_repeated_diff_stays_only_in_the_earliest_pull_request(team, world):
    first, _ = (answered(world.review(slug), True).merge() for slug in ("acme/warehouse", "acme/shop"))
    team.harvest()
    rows = export(team, "--split-by", "time", "--test-from", "2100-01-01")
    assert len({row["session_id"] for row in rows.pop("findings")}) == 2
    assert {session for session, _ in splits(rows)} == {first.session_id}
    assert team.summary["repeats"] == dict.fromkeys(rows, 1)


def test_no_secret_or_reviewer_leaves_the_archive(team, world):
    flaw = replace(scenes()[0].findings[0], title=f"Remove {KEY}", body=f"As @{MAINTAINER} said, {KEY} is live.")
    review = answered(
        world.review(scene=replace(scenes()[0], text=f"{scenes()[0].text}KEY = '{KEY}'\n", findings=[flaw])), True
    )
    review.merge()
    team.harvest()
    team.edit(
        review,
        "trajectory.json",
        lambda doc: doc["steps"][1]["tool_calls"][0].update(arguments={"password": "hunter2hunter2"}),
    )
    assert export(team).keys() == set(FORMATS) - {"dpo"}
    team.run("corpus", "build", "--out", "export/built/corpus.jsonl")
    written = "".join(path.read_text() for path in team.root.glob("export/**/*.*"))
    assert [word for word in (KEY, MAINTAINER, "hunter2") if word in written] == []
    assert json.loads((team.root / "export/lineage.json").read_text())["counts"]["redactions"] >= 5


def test_an_export_takes_the_builds_filters_and_replaces_only_its_own_files(team, world):
    world.repository("acme/editor", "GPL-3.0")
    reviews = [
        answered(world.review(slug, scene=scenes()[n]), True).merge()
        for n, slug in enumerate(["acme/shop", "acme/editor"])
    ]
    team.harvest()
    assert {session for session, _ in splits(export(team))} == {reviews[0].session_id}
    assert team.run("corpus", "export", "--out", "earlier", "--as-of", "2026-02-01", "--json").json["rows"] == {}
    assert not (team.root / "earlier/lineage.json").exists()
    (team.root / "README.md").write_text("mine")
    assert "is not from an export" in team.run("corpus", "export", "--out", ".").err
    assert (team.root / "README.md").read_text() == "mine"


def test_every_format_loads_from_a_large_export_whose_first_rows_have_nulls(team, world, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    world.repository("acme/shop", licence=None)
    scene = replace(scenes()[0], text=scenes()[0].text + f"pad = '{'twenty letters ' * 7}'\n" * 600)
    reviews = [world.review(scene=replace(scene, path=f"{n}/a.py")) for n in range(200)]
    for review in reviews[:-2]:
        review.open_pull().post(0).fix(0).merge()
    answered(reviews[-2], True, False).merge()
    late = world.review("acme/zoo")
    answered(late, True).merge()
    team.harvest()
    arguments = {"cmd": "ls", "depth": 2**70, "ratio": 0.5, "line": "12", "nested": {"all": [1, "a", None]}}
    team.edit(late, "trajectory.json", lambda doc: doc["steps"][1]["tool_calls"][0].update(arguments=arguments))
    rows = export(team, "--split-by", "time", "--test-from", "2100-01-01", "--max-tokens", 99_000)
    assert (rows["sft"][0]["licence"], rows["sft"][-1]["licence"]) == (None, "MIT")
    assert (
        min((team.root / "export" / name / "train.jsonl").stat().st_size for name in FORMATS if name != "dpo")
        > 10 << 20
    )
    for name in FORMATS:
        folder = team.root / ("export/agent" if name == "agent" else "export")
        loaded = datasets.load_dataset(str(folder), name, cache_dir=str(team.root / "loaded"))["train"]
        assert len(loaded) == len(rows[name])
        assert [loaded[n] | {"split": "train"} for n in (0, -1)] == [rows[name][0], rows[name][-1]]


@pytest.mark.parametrize(
    "options", [(), ("--split-by", "repository"), ("--split-by", "time", "--test-from", "2026-06-01")]
)
def test_runs_of_one_pull_request_share_a_split_across_a_rename_and_a_cut_off(team, world, github, options):
    github.aliases["acme/old"], pairs = "acme/shop", []
    for _ in range(12):
        first = world.review().open_pull().post(0).fix(0).merge()
        second = world.review(scene=first.scene, manifest={"pr": {"repo": "acme/old", "number": first.number}})
        second.number, second.clock = first.number, second.clock.replace(month=9)
        pairs.append((first, second.post(1).reply(0, "Good catch, fixed.")))
    team.harvest()
    split_of = dict(splits(export(team, *options)))
    assert all(split_of[first.session_id] == split_of[second.session_id] for first, second in pairs)


def test_a_damaged_subagent_costs_only_its_own_row(team, world):
    review = answered(world.review(), True).merge()
    team.harvest()
    (team.folder(review) / "trajectories").mkdir()
    (team.folder(review) / "trajectories/cut.json").write_text("{")
    rows = export(team)
    assert (len(rows["agent"]), len(rows["sft"]), "cut.json" in team.summary["failures"][review.session_id]) == (
        1,
        1,
        True,
    )


def test_a_login_goes_where_it_names_a_person_and_stays_where_it_is_code(team, world):
    review = answered(world.review(), True).merge()
    review.pull.reviewers.append("pytest")
    team.harvest()
    said = f'cc @PyTest, {{"login":"pytest"}} and {MAINTAINER}. Use @pytest.fixture; import pytest'
    team.edit(review, "trajectory.json", lambda doc: doc["steps"][0].update(message=said))
    assert export(team)["agent"][0]["messages"][0]["content"] == (
        'cc @reviewer, {"login":"reviewer"} and reviewer. Use @pytest.fixture; import pytest'
    )
