"""Time and peak memory of daydreamd's commands, with the fake backend."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.dreams.vaults import Writer, write

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
SENTENCES = 14
PLANTED = 10
CARD_NOTES = 1000
CARD_ARMS = """
corpus: {kind: markdown, path: notes}
models: {cards: sentences, generator: fake, critic: fake}
arms: {B1: {}, B3: {}, B6: {}, B7: {}}
"""


class Row(NamedTuple):
    command: str
    workload: str
    wall_s: float
    cpu_s: float
    peak_mb: float


def rows(sizes=(1000, 10_000), embedder="minilm"):
    """Yields each `Row` as it is measured."""
    for notes in sizes:
        yield from nights(notes, embedder)
    yield from experiments(min(*sizes, CARD_NOTES), embedder)


def nights(notes, embedder):
    writer = writer_for(embedder)
    texts, planted = writer.vault(notes, subjects=20, planted=PLANTED, sentences=SENTENCES)
    edits = {path: f"{texts[path]} {writer.note(0, 1)}" for path in list(texts)[-notes // 100 :]}
    with tempfile.TemporaryDirectory() as scratch:
        for night, files in (("first night", texts), ("second night, 1% edited", edits)):
            write(Path(scratch, "notes"), files)
            printed, *cost = measure(scratch, "dream", "notes", "--dry-run", "--json", *fake_with(embedder))
            pairs = {frozenset([row["note_a"], row["note_b"]]) for row in map(json.loads, printed.splitlines())}
            found = f"{len(pairs.intersection(planted))} of {PLANTED} planted pairs found"
            yield Row("dream --dry-run", f"{notes:,} notes, {night}, {found}", *cost)


def experiments(notes, embedder):
    config, flags = EXPERIMENTS / "all-arms/config.yaml", fake_with(embedder)
    with tempfile.TemporaryDirectory() as scratch:
        yield Row("run-all --dry-run", "all-arms", *measure(scratch, "run-all", config, "--dry-run", *flags)[1:])
        yield Row("run-all", "all-arms", *measure(scratch, "run-all", config, *flags)[1:])
        (run,) = Path(scratch).glob("experiments/runs/public/*")
        yield Row("stats", "all-arms", *measure(scratch, "stats", run, config)[1:])
        write(Path(scratch, "notes"), writer_for(embedder).vault(notes, subjects=20, sentences=SENTENCES)[0])
        write(Path(scratch), {"config.yaml": CARD_ARMS})
        workload = f"B1, B3, B6 and B7 on {notes:,} notes of six cards"
        yield Row("run-all --dry-run", workload, *measure(scratch, "run-all", "config.yaml", "--dry-run", *flags)[1:])


def fake_with(embedder):
    return "--backend", "fake", "--embedder", embedder


def writer_for(embedder):
    """Real words for a model, since made-up ones split into several tokens each and would overstate its cost."""
    if embedder == "none":
        return Writer()
    from daydreamd.core.embedders import download

    vocabulary = json.loads(Path(download("tokenizer.json")).read_bytes())["model"]["vocab"]
    return Writer(words=[word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3])


def measure(folder, *arguments):
    """What the command printed, its wall and CPU seconds, and its peak megabytes."""
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "daydreamd", *arguments],
        cwd=folder,
        env=os.environ | {"DAYDREAMD_HOME": f"{folder}/home"},
        stdout=subprocess.PIPE,
    ) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"daydreamd {arguments[0]} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return printed, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--embedder", default="minilm")
    arguments = parser.parse_args()
    print("| Command | Workload | Wall s | CPU s | Peak MB |")
    for row in rows(arguments.notes, arguments.embedder):
        print("| {} | {} | {:.0f} | {:.0f} | {:.0f} |".format(*row), flush=True)
