"""A file's code alone: no comments, docstrings or imports. Every line keeps its number."""

import re
from functools import cache
from posixpath import basename, splitext
from typing import NamedTuple

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_TRIPLE_QUOTED = r'"""(?s:.*?)(?:"""|\Z)' + r"|'''(?s:.*?)(?:'''|\Z)"
_HASH, _SLASHES, _BLOCK = r"#(?<!\S#).*", r"/(?<!:/)/.*", r"/\*(?s:.*?)(?:\*/|\Z)"
_IMPORT = re.compile(
    r"""^[ \t]*+(?:
      (?:from[ ][\w.]++[ ])?import[ ]\([^)]*+\)
    | (?:import(?:[ ]type)?(?:[ ]\w++,)?|(?:pub[ ])?use[ ][\w:]++)[ ]?\{[^}]*+\}.*
    | (?:from[ ][\w.]++[ ])?import[ ](?![=(]).*
    | (?:(?:pub[ ])?use|using(?:[ ]static)?)[ ][\w:.\\*]++(?:[ ]as[ ]\w++)?;
    | (?:open|alias|require|require_relative)[ ][\w.'"/-]++[ \t]*+$
    | \#include[ <].*
    | (?:const|let|var)[ ][\w{}, ]+=[ ]require\([^)\n]*+\);?$
    )""",
    re.MULTILINE | re.VERBOSE,
)
# The parentheses that a Python formatter adds in order to wrap an expression.
_WRAPPING = re.compile(r"^([ \t]*+)(\S.* )\(\n((?:\1[ \t].*+\n)++)\1\)", re.MULTILINE)


class Syntax(NamedTuple):
    strings: str
    comments: str
    suffixes: str


_PYTHON = Syntax(f"{_TRIPLE_QUOTED}|{_QUOTED}", "#.*", "py pyi pyx bzl")
_SYNTAXES = (
    _PYTHON,
    Syntax(f"{_TRIPLE_QUOTED}|{_QUOTED}", _HASH, "ex exs jl toml graphql"),
    Syntax(_QUOTED, _HASH, "rb sh bash zsh yml yaml r pl ps1 nix cfg conf mk cmake dockerfile makefile gemfile"),
    Syntax(rf"`(?:[^`\\]|\\(?s:.))*+`|{_QUOTED}", f"{_SLASHES}|{_BLOCK}", "go js jsx mjs cjs ts tsx mts vue svelte"),
    Syntax(
        f"{_TRIPLE_QUOTED}|{_QUOTED}",
        f"{_SLASHES}|{_BLOCK}",
        "c h cc cpp cxx hpp m mm cs java kt kts scala groovy gradle swift rs dart zig sol proto css scss less jsonc",
    ),
    Syntax(_QUOTED, f"{_HASH}|{_SLASHES}|{_BLOCK}", "php tf hcl"),
    Syntax(r'"(?:[^"\\\n]|\\.)*+"', rf"{_SLASHES}|\(\*(?!\))(?s:.*?)(?:\*\)|\Z)", "fs fsi fsx ml mli"),
    Syntax(_QUOTED, f"--.*|{_BLOCK}", "sql lua hs elm lean"),
    Syntax("(?!)", r"<!--(?s:.*?)(?:-->|\Z)", "html htm xml svg csproj fsproj props"),
)
_BY_SUFFIX = {suffix: syntax for syntax in _SYNTAXES for suffix in syntax.suffixes.split()}


def code_of(path: str, text: str) -> str:
    """A file of an unknown kind, such as prose, is code throughout."""
    if not (syntax := _syntax_of(path)):
        return text
    code = _IMPORT.sub(_blank, _lexer(syntax).sub(_unless_comment, text))
    return _WRAPPING.sub(r"\1\2\n\3\1", code) if syntax is _PYTHON and " (\n" in code else code


def indentation_is_code(path: str) -> bool:
    return _syntax_of(path) is _PYTHON


def _syntax_of(path: str) -> Syntax | None:
    name = basename(path).lower()
    return _BY_SUFFIX.get(splitext(name)[1][1:] or name)


@cache
def _lexer(syntax: Syntax) -> re.Pattern[str]:
    return re.compile(f"{syntax.strings}|{syntax.comments}")


def _unless_comment(match: re.Match[str]) -> str:
    """In a string, a separator or a gap of any width is content, so it gets a stand-in that is not removed."""
    token = match[0]
    is_string = token[0] in "\"'`" and not (token[:3] in ('"""', "'''") and _is_docstring(match))
    if not is_string:
        return _blank(match)
    return token if "\n" in token else "\x05".join(token.split()).replace(",", "\x06").replace(";", "\x07")


def _is_docstring(match: re.Match[str]) -> bool:
    """It is a statement of its own, and not an argument or a value."""
    before = match.string[max(0, match.start() - 200) : match.start()]
    earlier, _, line = before.rpartition("\n")
    opens_line = line.strip() in ("", "r", "@doc", "@moduledoc")
    return opens_line and not earlier.rstrip().endswith(("(", "[", ",", "=", "+", "\\"))


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
