import difflib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import msgspec


class Flaw(msgspec.Struct):
    title: str
    body: str
    severity: str
    old: str
    new: str
    agree: str
    dispute: str


class Scene(msgspec.Struct):
    """A new file, and what a review finds in it."""

    path: str
    branch: str
    skill: str
    text: str
    findings: list[Flaw]

    def line_of(self, flaw: Flaw) -> int:
        return self.text[: self.text.index(flaw.old)].count("\n") + 1

    def fixed(self, flaws: Iterable[Flaw]) -> str:
        text = self.text
        for flaw in flaws:
            text = text.replace(flaw.old, flaw.new)
        return text


@cache
def scenes() -> list[Scene]:
    return msgspec.toml.decode(_content("scenes.toml"), type=dict[str, list[Scene]])["scenes"]


def held_out_scenes() -> dict[int, Scene]:
    """By pull request number. The other scenes repeat, and an export holds out no diff that it trains on."""
    return msgspec.toml.decode(_content("held_out.toml"), type=dict[int, Scene])


def _content(name: str) -> bytes:
    return files(__package__).joinpath(name).read_bytes()


def patch(path: str, before: str, after: str) -> str:
    header = f"diff --git a/{path} b/{path}\n" + ("" if before else "new file mode 100644\n")
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    return header + "".join(difflib.unified_diff(old, new, f"a/{path}" if before else "/dev/null", f"b/{path}"))
