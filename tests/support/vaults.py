"""Seeded notes in made-up words, with planted pairs that share one identifier."""

import random
from itertools import accumulate

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
DAILY = """# {date}

## Check-in
What would make today a good day?
Mood: {mood}
- [ ] Review the inbox and plan the three most important tasks

## Log
{log}

## Evening
What did I learn today, and what will I change tomorrow?
"""


class Writer:
    def __init__(self, seed=0, words=None):
        self.random = random.Random(seed)
        self.words = words or list(dict.fromkeys("".join(self.random.choices(SYLLABLES, k=3)) for _ in range(6000)))
        self.shared = self.words[:2000]
        self.zipf = list(accumulate(1 / rank for rank in range(10, 10 + len(self.shared))))

    def note(self, subject, sentences=6):
        own = self.words[2000 + 60 * subject :][:60]
        return " ".join(self.sentence(own) for _ in range(sentences))

    def sentence(self, own):
        chosen = self.random.choices(own, k=4) + self.random.choices(self.shared, cum_weights=self.zipf, k=10)
        return " ".join(self.random.sample(chosen, len(chosen))).capitalize() + "."

    def vault(self, notes, subjects, planted=0, sentences=6):
        """Texts by path, and the planted pairs of paths."""
        paths = [f"subject{number % subjects}/note{number}.md" for number in range(notes)]
        texts = {path: self.note(number % subjects, sentences) for number, path in enumerate(paths)}
        pairs = [frozenset(paths[2 * number : 2 * number + 2]) for number in range(planted)]
        for number, pair in enumerate(pairs):
            for path in pair:
                texts[path] = texts[path].replace(". ", f" QX-{7310 + number}. ", 1)
        return texts, pairs

    def daily_notes(self, days):
        dates = [f"2026-{1 + day // 28:02}-{1 + day % 28:02}" for day in range(days)]
        return {
            f"daily/{date}.md": DAILY.format(date=date, mood=self.random.randint(1, 9), log=self.note(50, 2))
            for date in dates
        }


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def all_text(folder):
    return b"".join(contents(folder).values()).decode(errors="replace")
