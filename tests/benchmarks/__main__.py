"""Times every command and asset of both products: `python -m tests.benchmarks [PART]...`"""

import sys
from itertools import chain

from tests.benchmarks import corpus, dreams

PARTS = {
    "small": lambda: corpus.usual(2_000),
    "large": lambda: corpus.usual(20_000),
    "awkward": corpus.awkward,
    "notes": lambda: chain(dreams.nights(1_000, "minilm"), dreams.nights(1_000, "none"), dreams.night_assets(1_000)),
    "many-notes": lambda: chain(dreams.nights(10_000, "minilm"), dreams.nights(10_000, "none")),
    "experiments": lambda: dreams.experiments("minilm"),
}
HEADER = "Input", "Work", "Wall / CPU, s", "In yardsticks", "Peak MB", "API requests"


def show(row):
    print("|", " | ".join(map(str, row)), "|", flush=True)


if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"There is no part {min(unknown)}; choose from {', '.join(PARTS)}.")
show(HEADER)
show(["---"] * len(HEADER))
for part in sys.argv[1:] or PARTS:
    for row in PARTS[part]():
        show(row)
