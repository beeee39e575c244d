"""Time and peak memory of daydreamd's commands, with the fake backend."""

import json
import tempfile
from pathlib import Path

from daydream_assets.times import now
from tests.benchmarks.measure import measure, row
from tests.support.vaults import Writer, write

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
SENTENCES = 14
PLANTED = 10
CARD_NOTES = 1000
CARD_ARMS = """
corpus: {kind: markdown, path: notes}
models: {cards: sentences, generator: fake, critic: fake}
arms: {B1: {}, B3: {}, B6: {}, B7: {}}
"""


def nights(notes, embedder):
    writer, name = writer_for(embedder), f"{notes:,} notes, embedder {embedder}"
    texts, planted = writer.vault(notes, subjects=20, planted=PLANTED, sentences=SENTENCES)
    edits = {path: f"{texts[path]} {writer.note(0, 1)}" for path in list(texts)[-notes // 100 :]}
    with tempfile.TemporaryDirectory() as scratch:
        for night, files in (("first night", texts), ("second night, 1% edited", edits), ("third, unchanged", {})):
            write(Path(scratch, "notes"), files)
            cost = daydreamd(scratch, "dream", "notes", "--json", *fake_with(embedder))
            pairs = {frozenset([each["note_a"], each["note_b"]]) for each in map(json.loads, cost.printed.splitlines())}
            yield row(name, f"dream, {night}: {len(pairs.intersection(planted))} of {PLANTED} planted", cost)
        yield row(name, "dream --dry-run", daydreamd(scratch, "dream", "notes", "--dry-run", *fake_with(embedder)))
        yield row(name, "dream --note", daydreamd(scratch, "dream", "notes", "--note", "note0", *fake_with(embedder)))
        yield row(name, "review", daydreamd(scratch, "review"))


def night_assets(notes):
    config = {"adapter": {"path": "notes"}, "backend": {"kind": "fake"}}
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "notes"), Writer().vault(notes, subjects=20, sentences=SENTENCES)[0])
        launch = json.dumps({"resources": {name: {"config": values} for name, values in config.items()}})
        options = ("--select", "notes*", "--partition", f"{now():%F}|default", "--config-json", launch)
        command = ["-m", "dagster", "asset", "materialize", "-m", "daydream_assets.definitions", *options]
        cost = measure(command, {"DAYDREAMD_HOME": f"{scratch}/home", "DAGSTER_DISABLE_TELEMETRY": "1"}, scratch)
        yield row(f"{notes:,} notes, embedder none", "assets notes to morning", cost)


def experiments(embedder):
    config, flags = EXPERIMENTS / "all-arms/config.yaml", fake_with(embedder)
    with tempfile.TemporaryDirectory() as scratch:
        yield row("all-arms", "run-all --dry-run", daydreamd(scratch, "run-all", config, "--dry-run", *flags))
        yield row("all-arms", "run-all", daydreamd(scratch, "run-all", config, *flags))
        (run,) = Path(scratch).glob("experiments/runs/public/*")
        yield row("all-arms", "stats", daydreamd(scratch, "stats", run, config))
        write(Path(scratch, "notes"), writer_for(embedder).vault(CARD_NOTES, subjects=20, sentences=SENTENCES)[0])
        write(Path(scratch), {"config.yaml": CARD_ARMS})
        cost = daydreamd(scratch, "run-all", "config.yaml", "--dry-run", *flags)
        yield row(f"{CARD_NOTES:,} notes of six cards", "run-all --dry-run, arms B1, B3, B6 and B7", cost)


def fake_with(embedder):
    return "--backend", "fake", "--embedder", embedder


def writer_for(embedder):
    """Real words for a model, since made-up ones split into several tokens each and would overstate its cost."""
    if embedder == "none":
        return Writer()
    from daydreamd.core.pairing.embedders import download

    vocabulary = json.loads(Path(download("tokenizer.json")).read_bytes())["model"]["vocab"]
    return Writer(words=[word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3])


def daydreamd(folder, *arguments):
    return measure(["-m", "daydreamd", *arguments], {"DAYDREAMD_HOME": f"{folder}/home"}, folder)
