"""An export, read back."""

from collections import defaultdict

from tests.support.team import read_jsonl

KEY = "ghp_" + "a1B2" * 9


def export(team, *options):
    """Rows by format, each with its split."""
    team.summary = team.run("corpus", "export", "--out", "export", "--json", *options).json
    rows = defaultdict(list)
    for path in sorted(team.root.glob("export/*/*.jsonl")):
        rows[path.parent.name] += [row | {"split": path.stem} for row in read_jsonl(path)]
    return rows
