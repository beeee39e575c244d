"""Time and peak memory of `daydreamd dream --dry-run`, on made-up notes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.dreams.vaults import Writer, write

SENTENCES = 14
PLANTED = 10


def english_words():
    """Real words, since made-up ones split into several tokens each and would overstate the embedding's cost."""
    from daydreamd.core.embedders import download

    vocabulary = json.loads(Path(download("tokenizer.json")).read_bytes())["model"]["vocab"]
    return [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3]


def measure(folder, embedder):
    command = [sys.executable, "-m", "daydreamd", "dream", folder / "notes", "--dry-run", "--json", "--backend", "fake"]
    started = time.perf_counter()
    with subprocess.Popen(
        [*command, "--embedder", embedder],
        env=os.environ | {"DAYDREAMD_HOME": str(folder / "home")},
        stdout=subprocess.PIPE,
    ) as process:
        rows = [json.loads(line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The dry run failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    pairs = {frozenset([row["note_a"], row["note_b"]]) for row in rows}
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, pairs


def benchmark(notes, embedder):
    writer = Writer(words=english_words() if embedder == "minilm" else None)
    texts, planted = writer.vault(notes, subjects=20, planted=PLANTED, sentences=SENTENCES)
    edits = {path: f"{texts[path]} {writer.note(0, 1)}" for path in list(texts)[-notes // 100 :]}
    with tempfile.TemporaryDirectory() as scratch:
        for night, files in (("first", texts), ("second, 1% edited", edits)):
            write(Path(scratch, "notes"), files)
            wall, cpu, megabytes, pairs = measure(Path(scratch), embedder)
            found = f"{len(pairs.intersection(planted))} of {PLANTED}"
            print(
                f"| {notes:,} | {embedder} | {night} | {wall:.0f} | {cpu:.0f} | {megabytes:.0f} | {found} |", flush=True
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--embedder", default="minilm")
    arguments = parser.parse_args()
    print("| Notes | Embedder | Night | Wall s | CPU s | Peak MB | Planted in 40 |")
    for size in arguments.notes:
        benchmark(size, arguments.embedder)
