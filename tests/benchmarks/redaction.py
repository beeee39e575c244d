"""Plant made-up credentials in real source files, and list what the scanner takes from the files as they were.

python -m tests.benchmarks.redaction FOLDER... [--planted OUT]
"""

import argparse
import json
import random
import string
import time
from collections import Counter
from pathlib import Path

from daydreamd.common.redaction import Text, redact_code, secrets_in

FORMS = Path(__file__).with_name("credential_forms.txt")
WORDS = ["amber", "falcon", "winter", "copper", "meadow", "violet", "harbor", "tundra", "pepper", "walnut"]
LARGEST_FILE = 300_000
PLANTS_A_FORM = 10


def sources(folders):
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.is_file() and 0 < path.stat().st_size < LARGEST_FILE:
            text = path.read_bytes().decode(errors="replace")
            if "\0" not in text and "\ufffd" not in text:
                yield path, text


def made_up(chance, *, is_key):
    def noise(size, symbols=""):
        return "".join(chance.choices(string.ascii_letters + string.digits + symbols, k=size))

    one, two, three = chance.sample(WORDS, 3)
    keys = [noise(32), noise(40, "+/"), chance.randbytes(16).hex()]
    passwords = [f"{one}_{chance.randrange(1990, 2030)}", f"{one} {two} {three}".title().replace(" ", ""), one + two]
    return chance.choice(keys if is_key else [*passwords, noise(12), noise(1) + noise(15, "!#%^*-_+")])


def plants(files):
    """Each form goes between two lines of a real file, of its own type where there is one."""
    chance = random.Random(1)
    for entry in FORMS.read_text(encoding="utf-8").split("\n--- ")[1:]:
        name, form = entry.rstrip("\n").split("\n", 1)
        hosts = [text for path, text in files if path.name.endswith(name[name.rfind(".") :] if "." in name else name)]
        for _ in range(PLANTS_A_FORM):
            secret, lines = made_up(chance, is_key="¤" in form), chance.choice(hosts or [""]).split("\n")
            lines.insert(chance.randrange(len(lines)), form.replace("§", secret).replace("¤", secret))
            yield name, form, secret, "\n".join(lines)


def report_misses(planted):
    missed = Counter()
    for _, form, secret, text in planted:
        clean = redact_code(text).text
        missed[form] += any(clean.count(part) >= text.count(part) for part in (secret[:6], secret[-6:]))
    for form, times in (+missed).items():
        print(f"missed {times} times: {form!r}")
    print(f"{len(planted) - missed.total()} of {len(planted)} planted secrets were taken out")


def report_redactions(files):
    started = time.process_time()
    found = [(path, text, span) for path, text in files for span in dict(sorted(secrets_in(Text.of(text)))).items()]
    seconds, megabytes = time.process_time() - started, sum(len(text) for _, text in files) / 1e6
    for path, text, (start, end) in found:
        before = text[max(0, start - 50) : start].rpartition("\n")[2].lstrip()
        print(f"{path.name}: {before}«{text[start:end][:40]!r}»")
    print(f"{len(found)} redactions in {len(files)} files, {megabytes:.0f} MB, at {megabytes / seconds:.0f} MB/s")


def write_planted(planted, folder):
    """For trying another scanner on the same files."""
    for number, (name, _, _, text) in enumerate(planted):
        (folder / str(number)).mkdir(parents=True, exist_ok=True)
        (folder / str(number) / name).write_bytes(text.encode())
    (folder / "secrets.json").write_text(json.dumps([secret for _, _, secret, _ in planted]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--planted", type=Path, help="a folder for the files with planted secrets")
    arguments = parser.parse_args()
    files = list(sources(arguments.folders))
    planted = list(plants(files))
    report_redactions(files)
    report_misses(planted)
    if arguments.planted:
        write_planted(planted, arguments.planted)


if __name__ == "__main__":
    main()
