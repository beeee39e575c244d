import csv
import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from daydreamd.common import prompts
from daydreamd.common.storage import digest
from tests.support.checkout import ROOT, examples
from tests.support.experiments import CORPUS, MODELS, SMALL, configure, runs
from tests.support.providers import canned, chat
from tests.support.vaults import all_text, contents, write
from tests.support.yaml_text import from_yaml

MICRO = ROOT / "experiments/micro/config.yaml"
GOLD = json.loads((CORPUS / "gold.json").read_text(encoding="utf-8"))
OFFLINE = ("--backend", "fake", "--embedder", "none")


def rows(name, run=None):
    return [json.loads(line) for line in ((run or runs()[-1]) / f"{name}.jsonl").read_text().splitlines()]


def table(name):
    return list(csv.DictReader((runs()[-1] / f"tables/{name}.csv").read_text().splitlines()))


def metadata():
    return from_yaml((runs()[-1] / "metadata.yaml").read_text())


def answer(prompt):
    words = [digest(prompt)[start : start + 8] for start in range(0, 40, 8)]
    return json.dumps({"connection": " ".join(words), "mechanism": "Because.", "testable_implication": "Look."})


@pytest.fixture
def roles(server):
    """What each model of a paid provider says to a prompt."""
    replies = {"writer": answer, "critic": canned, "judge": lambda prompt: '{"match": true}', "carder": canned}

    def respond(request):
        reply = replies[request.body["model"]](request.body["messages"][0]["content"])
        return chat(reply) if isinstance(reply, str) else reply

    server.respond = respond
    return replies


def test_the_micro_config_has_its_preregistered_values():
    assert from_yaml(MICRO.read_text()) == {
        "corpus": {"kind": "synth", "path": "data/synth/v0.1"},
        "visibility": "public",
        "slug": "micro",
        "seed": 20260913,
        "backend": "claude-cli",
        "models": {"cards": "haiku", "generator": "sonnet", "critic": "haiku", "match": "haiku"},
        "concurrency": 4,
        "arms": {
            "S0": {"random_pairs": 42},
            "B1": {"n": 100},
            "B3": {"per_band": 25},
            "B6": {"n": 50},
            "B4": {"notes": "bridge"},
        },
        "dupgate_threshold": 0.85,
        "blind": {"enabled": False},
        "stats": {"n_perm": 10000},
    }


def test_the_micro_experiment_makes_its_units_and_the_same_tables_twice(cli, monkeypatch, tmp_path):
    for turn in "ab":
        monkeypatch.setenv("DAYDREAMD_HOME", str(tmp_path / turn))
        assert "are not findings" in cli("run-all", MICRO, "--corpus", CORPUS, *OFFLINE).out
    first, second = ({file.name: text for file, text in contents(run / "tables").items()} for run in runs())
    assert first == second
    assert {"reach.svg", "DECISION.md", *(f"T{number}.csv" for number in range(1, 10))} <= first.keys()
    assert Counter(unit["arm"] for unit in rows("units")) == {"S0": 60, "B1": 100, "B3": 100, "B6": 50, "B4": 24}
    assert metadata()["corpus_sha256"] == "d53820aaedb29633e6ba9c8baefacc22877912207a8e90ea0c2628ff42ebb237"
    pools = table("pools")[:4]
    for counted, total in (("card pairs", "card pairs"), ("planted", "planted card pairs")):
        assert sum(int(pool[counted]) for pool in pools) == int(table("T1")[0][total])
    assert str(ROOT) not in all_text(runs()[0])


def test_a_dry_run_counts_planted_pairs_and_plots_them_with_no_model(cli, server):
    config = ROOT / "experiments/ranked/config.yaml"
    flags = "--dry-run", "--json", "--plot", "reach.svg", "--backend", "anthropic", "--embedder", "none"
    result = cli("run-all", config, *flags)
    planted = {frozenset([bridge["note_a"], bridge["note_b"]]) for bridge in GOLD.values()}
    found = len(planted.intersection(result.pairs[:100]))
    assert Counter(row["arm"] for row in result.rows) == {"ranked": 100, "B1": 100, "B7": 100}
    assert found >= 5
    assert f"ranked: {found}<" in Path("reach.svg").read_text()
    assert re.search(r"Estimated cost: \$[1-9]", result.err)
    assert (server.requests, runs()) == ([], [])


def test_the_tables_tell_the_generators_misses_from_the_critics_and_from_failures(cli, roles):
    def only(word, reply, otherwise):
        return lambda prompt: reply if word in prompt else otherwise(prompt)

    roles["writer"] = only("fondant", "NONE", only("mug", (400, {"error": {"code": 400}}), answer))
    roles["critic"] = only("bathroom floor", '{"verdict": "kill"}', canned)
    roles["lenient"] = canned
    cli("run-all", configure(models=MODELS | {"critic": ["critic", "lenient"]}))
    (arm,), (delivered,) = table("T4"), table("delivered")
    assert [arm[key] for key in ("units", "lost", "reachable", "recovered", "survivors")] == ["6", "1", "3", "2", "3"]
    assert [delivered[key] for key in ("planted connections that survive", "calls", "per dollar")] == [
        "1",
        "9",
        "11.11",
    ]
    assert [critic["planted connections kept"][:3] for critic in table("T8")] == ["1/2", "2/2"]
    assert [find["label"] for find in rows("tables/exploratory_finds")] == ["decoy:decoy-1", "decoy:decoy-2"]
    assert metadata()["models"]["generator"] == {"alias": "writer", "model_ids": ["vendor/model-0314"]}
    assert metadata()["prompts"]["generate_pair"] == digest(prompts.source("generate_pair"))
    assert rows("responses/generate")[0]["raw"]["id"] == "gen-1"


@pytest.mark.parametrize(("enriched", "verdict"), [(True, "SIGNAL"), (False, "NULL")])
def test_a_signal_needs_both_recall_and_an_enriched_sampler(cli, roles, enriched, verdict):
    roles["critic"] = lambda prompt: '{"verdict": "kill"}'
    arms = {"S0": {"random_pairs": 0, "planted_limit": 4}, "B3": {"use": "ranked" if enriched else "B1", "n": 8}}
    assert f"Decision: {verdict}" in cli("run-all", configure(arms=arms)).out
    assert [row["holds"] for row in table("DECISION")] == ["True", str(enriched), "n/a", "False"]


def test_controls_are_judged_against_their_bridge_and_fillers_are_not(cli, roles):
    roles["judge"] = lambda prompt: json.dumps({"match": "survivorship" in prompt})
    cli("run-all", configure(arms=SMALL | {"S1": None, "B4": {"notes": "bridge+filler", "limit": 26}}))
    domains = {doc["id"]: doc for doc in json.loads((CORPUS / "manifest.json").read_text())["docs"]}
    for unit in (unit for unit in rows("units") if unit["arm"] == "S1"):
        bridge, filler = GOLD[unit["label"].removeprefix("partner:")], domains[unit["note_b"]]
        assert (filler["kind"], filler["domain"]) == (
            "filler",
            bridge["domain_b" if bridge["note_a"] == unit["note_a"] else "domain_a"],
        )
    assert len(rows("match_gold")) == 4 + 24 + 24
    assert [table("T6")[0]["B4 recall"][:4], table("T7")[0]["S1 recall"][:4], table("T9")[0]["answered"][:3]] == [
        "1/12",
        "1/12",
        "2/2",
    ]


@pytest.mark.parametrize(("votes", "match"), [("true false", False), ("true false true", True), ("eh eh", None)])
def test_the_judge_votes_and_an_unreadable_vote_is_no_miss(cli, roles, votes, match):
    roles["judge"] = lambda prompt: f'{{"match": {votes.split()[int(re.search("vote (.)", prompt)[1]) - 1]}}}'
    cli("run-all", configure(stats={"match_votes": len(votes.split()), "n_perm": 9}))
    assert {row["match"] for row in rows("match_gold")} == {match}
    assert table("T4")[0]["reachable"] == ("0" if match is None else "4")


def test_only_an_arm_that_shows_notes_must_quote_them(cli, roles):
    cli("run-all", configure(arms={"ranked": {"n": 2}, "B1": {"n": 2}}))
    assert [row["reason"] for row in rows("generations")] == ["quote_not_found"] * 2 + [""] * 2


def test_an_arm_loses_a_repeat_to_itself_but_not_to_another_arm(cli, roles):
    roles["writer"] = lambda prompt: answer("always the same")
    cli("run-all", configure(arms={"B1": {"n": 3}, "B7": {"n": 2}}))
    assert [(arm["duplicates"], arm["survivors"]) for arm in table("T4")] == [("2", "1"), ("1", "1")]


def test_cards_cover_a_long_note_and_one_bad_reply_stops_nothing(cli, roles, vault, server):
    write(vault, {"long.md": "Plain words fill this long note. " * 400, "odd.md": "An odd note is here. " * 5})
    cards = [{"claim": "word " * 35}, {"claim": ""}, *[{"claim": "Fine.", "confidence": "sure"}] * 7]
    roles["carder"] = lambda prompt: "no idea" if "An odd note" in prompt else f"```json\n{json.dumps(cards)}\n```"
    corpus = {"kind": "markdown", "path": "vault", "anonymise": False}
    assert cli("run-all", configure(corpus=corpus, arms={"B1": {"n": 1}}), "--cards-model", "carder").status == 0
    assert metadata()["stages"]["cards"]["counts"] == {"n_cards": 14 * 6, "n_docs": 14, "zero_card_docs": 1}
    assert {(card["claim"], card["confidence"]) for card in rows("cards")} == {("Fine.", "med")}
    assert sum("An odd note" in str(request.body) for request in server.requests) == 2


def test_one_budget_covers_the_stages_and_a_second_run_pays_only_for_the_rest(cli, roles, server):
    stopped = cli("run-all", configure(), "--budget-usd", 0.08)
    assert (stopped.status, len(server.requests), metadata()["cost_usd"]) == (1, 8, 0.08)
    assert re.search("critic stage .* budget", stopped.err)
    assert "has not finished `dupgate`" in cli("stats", runs()[0], "config.yaml").err
    assert cli("run-all", "config.yaml").status == 0
    assert (len(server.requests), table("T4")[0]["cost"], len(runs())) == (16, "0.12", 2)


@pytest.mark.parametrize("role", ["writer", "critic", "judge"])
def test_a_stage_whose_calls_fail_stops_the_run(cli, roles, role):
    roles[role] = lambda prompt: (400, {"error": {"code": 400, "message": "no"}})
    assert "calls failed" in cli("run-all", configure()).err
    assert not (runs()[0] / "tables").exists()


def test_single_stages_give_the_tables_of_run_all_and_a_repeated_one_undoes_the_rest(cli):
    config = configure(backend="fake", arms=SMALL | {"B3": {"per_band": 2}})
    whole = cli("run-all", config).out
    run = Path(cli("snapshot", config).out.strip())
    assert "has not finished `sample`" in cli("generate", run, config).err
    for stage in ("cards", "embed", "sample", "generate", "critic", "dupgate", "match-gold"):
        assert cli(stage, run, config).status == 0
    before = contents(run)
    assert whole.startswith(summary := cli("stats", run, config, "--out", "elsewhere").out)
    assert (contents(run), "T4." in summary) == (before, True)
    cli("stats", run, config)
    cli("sample", run, config)
    assert (cli("stats", run, config).status, (run / "tables").exists()) == (1, False)


def test_a_change_to_the_snapshot_fails_the_run_and_names_the_note(cli, roles):
    def tamper(prompt):
        (runs()[0] / "snapshot/docs/erg-test.md").write_text("other")
        return "NONE"

    roles["writer"] = tamper
    assert "erg-test was edited" in cli("run-all", configure()).err


def test_names_do_not_reach_a_prompt_or_change_a_draw(cli, roles, server, vault):
    config = configure(corpus={"kind": "markdown", "path": "vault"}, arms={"B6": {"n": 3}, "B7": {"n": 3}})
    cli("run-all", config, "--cards-model", "carder")
    asked = len(server.requests)
    for note in list(vault.rglob("*.md")):
        note.rename(note.with_stem(digest(note.name)))
    assert cli("run-all", config, "--cards-model", "carder").status == 0
    assert len(server.requests) == asked


def test_a_private_corpus_leaves_nothing_of_itself_in_the_run(cli, vault, home, monkeypatch):
    arms = {"ranked": {"n": 3}, "B1": {"n": 9}, "B4": {"notes": "all"}}
    config = configure(
        corpus={"kind": "markdown", "path": "vault", "exclude": "subject9"}, arms=arms, blind={"enabled": True}
    )
    assert cli("run-all", config, "--backend", "fake", "--cards-model", "any").status == 0
    (run,) = runs()
    cli("score", run, "--unseal")
    cli("stats", run, config, "--out", run / "again")
    shared = all_text(run) + " ".join(file.name for file in run.rglob("*"))
    assert (run.parent.name, "Blind scores" in shared) == ("private", True)
    assert not set(re.findall(r"[a-z]{6}", all_text(vault).lower())) & set(re.findall(r"\w+", shared.lower()))
    assert not re.search("subject|vault|note[0-9]|doc-", shared)
    monkeypatch.setenv("DAYDREAMD_HOME", str(home / "other"))
    assert "is anonymised" in cli("cards", run, config).err


def test_a_blind_pack_hides_arms_and_repeats_and_is_scored_once_unsealed(cli, roles):
    config = configure(arms={"B3": {"per_band": 3}, "B1": {"n": 9}}, blind={"enabled": True})
    cli("run-all", config)
    run, key = runs()[0], json.loads((runs()[0] / "blind/key.json").read_text())
    head, *items = (run / "blind/items.md").read_text().split("### Item ")
    assert (len(items), sum(bool(entry["repeat_of"]) for entry in key.values())) == (28, 7)
    assert not re.search(r"B[13]\b|Q[1-4]|epeat", "".join(items))
    ticked = [item.replace("[ ] KEEP", "[x] KEEP") if key[item[:3]]["arm"] == "B3" else item for item in items]
    write(run, {"blind/items.md": "### Item ".join([head, *ticked]).replace("\n", "\r\n").encode("utf-8-sig")})
    assert (cli("blind", run, config).status, cli("generate", run, config).status) == (0, 1)
    assert cli("score", run).out.startswith("28 items")
    assert not (run / "verdicts.jsonl").exists()
    cli("score", run, "--unseal")
    cli("stats", run, config)
    assert [row["KEEP"].split()[0] for row in table("blind_rates")] == ["0/9", "12/12"]
    assert (table("blind_comparisons")[0]["permutation p"], table("blind_repeats")[0]["kappa"]) == ("0.01", "1")


@pytest.mark.parametrize(
    ("file", "edit", "named"),
    [("key.json", ("S0", "B1"), "has changed"), ("items.md", ("### Item 002", ""), "item 002")],
)
def test_a_damaged_blind_pack_is_not_unsealed(cli, roles, file, edit, named):
    cli("run-all", configure(blind={"enabled": True}))
    damaged = runs()[0] / "blind" / file
    damaged.write_text(damaged.read_text().replace(*edit))
    assert named in cli("score", runs()[0], "--unseal").err


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"sede": 1}, "sede"),
        ({"stats": {"nperm": 1}}, "stats.nperm"),
        ({"arms": {"B3": {"perband": 1}}}, "arms.B3, perband"),
        ({"arms": {"B4": {"notes": "brige"}}}, "notes"),
        ({"arms": {"B2": {}}}, "no arm named 'B2'"),
        ({"arms": {"mine": {"use": "absent.py:f"}}}, "absent.py"),
        ({"arms": {"=1+1": {"use": "B1"}}}, "=1+1"),
        ({"slug": "../up"}, "slug"),
        ({"corpus": {"kind": "synth", "path": "absent"}}, "corpus is missing"),
        ({"corpus": {"kind": "markdown", "path": "vault"}}, "S0 needs a synth corpus"),
    ],
)
def test_a_bad_config_names_its_fault_before_any_call(cli, vault, server, changes, named):
    result = cli("run-all", configure(**changes))
    assert (result.status, server.requests, runs()) == (1, [], [])
    assert named in result.err


def test_ones_own_notes_cannot_be_run_as_a_public_corpus(cli, vault):
    assert "is not a corpus of kind synth" in cli("run-all", MICRO, "--corpus", vault, *OFFLINE).err
    assert runs() == []


def test_without_the_plots_extra_the_tables_are_still_written(cli, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "T4." in cli("run-all", configure(backend="fake")).out
    assert "uv sync --extra plots" in caplog.text


def test_the_docs_arm_works_as_written(cli, tmp_path):
    shutil.copytree(CORPUS, tmp_path / "ranked/corpus")
    page = "../contributing.md"
    write(tmp_path / "mine", {"config.yaml": examples(page, "yaml")[0], "arm.py": examples(page, "python")[0]})
    cli("run-all", "mine/config.yaml", *OFFLINE)
    assert Counter((unit["arm"], unit["band"]) for unit in rows("units")) == {("longest", None): 5, ("far", "Q4"): 5}
    assert [row["arm"] for row in table("T2")] == ["longest", "far"]


def test_a_nights_run_is_not_taken_for_an_experiments(cli, dream, home):
    dream()
    assert "is not an experiment's run" in cli("stats", *home.glob("runs/*"), configure()).err


@pytest.mark.parametrize("first", ["cards", "run-all"])
def test_a_stage_keeps_the_flags_of_the_one_before(cli, model, first):
    config = configure(embedder="no such folder")
    cli("run-all" if first == "run-all" else "snapshot", config, *OFFLINE[2 * (first == "cards") :])
    if first == "cards":
        cli("cards", runs()[-1], config, *OFFLINE)
    assert [cli(stage, runs()[-1], config).status for stage in ("embed", "sample", "generate", "critic")] == [0] * 4
    assert (model.requests, metadata()["backend"]) == ([], "fake")


def test_a_stages_model_is_kept_only_with_its_backend(cli, model):
    cli("run-all", config := configure(), "--backend", "fake", "--model", "canned")
    cli("generate", runs()[-1], config, "--backend", "openrouter", "--critic-model", "cheap")
    cli("critic", runs()[-1], config)
    assert {sent.body["model"] for sent in model.requests} == {"writer", "cheap"}


def test_a_stage_sends_no_note_that_was_held_back_after_the_snapshot(cli, vault, model):
    config = configure(corpus={"kind": "markdown", "path": "elsewhere"}, arms={"B1": {"n": 2}})
    cli("snapshot", config, "--corpus", vault)
    assert [cli(stage, runs()[-1], config).status for stage in ("cards", "embed", "sample")] == [0] * 3
    write(vault, {".daydreamdignore": "subject0"})
    assert "3 of its notes have been excluded" in cli("generate", runs()[-1], config).err
    assert model.requests == []
