"""One file's change, written as git writes it."""

from collections.abc import Iterator

from daydream_assets.harvest.comparison.alignment import PatienceMatcher

CONTEXT = 3
NO_FILE = "/dev/null"
_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"})


def file_patch(old_path: str | None, new_path: str | None, texts: tuple[str, str] | None) -> str:
    """A path of None is a file that is added or deleted. With no `texts`, it is binary."""
    old, new = _quoted(f"a/{old_path or new_path}"), _quoted(f"b/{new_path or old_path}")
    header = f"diff --git {old} {new}\n"
    if not (old_path and new_path):
        header += f"{'new' if new_path else 'deleted'} file mode 100644\n"
    elif old_path != new_path:
        header += f"rename from {_quoted(old_path)}\nrename to {_quoted(new_path)}\n"
    old, new = old if old_path else NO_FILE, new if new_path else NO_FILE
    if texts is None:
        return f"{header}Binary files {old} and {new} differ\n"
    hunks = "".join(_hunks(*map(_lines, texts)))
    return f"{header}--- {old}\n+++ {new}\n{hunks}" if hunks else header


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, which also breaks at form feeds and other characters that git does not."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [f"{last}\n\\ No newline at end of file\n"] * bool(last)


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in PatienceMatcher(before, after).get_grouped_opcodes(CONTEXT):
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for kind, old_start, old_stop, new_start, new_stop in group:
            yield from (f"{' ' if kind == 'equal' else '-'}{line}" for line in before[old_start:old_stop])
            yield from (f"+{line}" for line in after[new_start:new_stop] if kind != "equal")


def _span(start: int, stop: int) -> str:
    return f"{start + (stop > start)},{stop - start}"


def _quoted(path: str) -> str:
    escaped = path.translate(_ESCAPES)
    return path if escaped == path else f'"{escaped}"'
