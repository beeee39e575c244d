"""An export, read back."""

from collections import defaultdict

from tokenizers import Tokenizer, models, pre_tokenizers

from tests.support.team import read_jsonl

KEY = "ghp_" + "a1B2" * 9


def save_word_tokenizer(folder):
    """One token for each word."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))


def export(team, *options):
    """Rows by format, each with its split."""
    team.summary = team.run("corpus", "export", "--out", "export", "--json", *options).json
    rows = defaultdict(list)
    for path in sorted(team.root.glob("export/*/*.jsonl")):
        rows[path.parent.name] += [row | {"split": path.stem} for row in read_jsonl(path)]
    return rows
