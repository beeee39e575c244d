"""The ways in which a note says that it is private.

Properties are searched rather than parsed: templates leave invalid YAML, and such a note's mark must still hold.
"""

import re
from collections.abc import Iterator

from daydreamd.core.ingest.comments import without_code
from daydreamd.core.ingest.words import fold

TAGGED = "is tagged #private"
OPTED_OUT = "has daydreamd: false"
OUR_OWN = "was written by daydreamd"

_WORD = r"(?:priv(?:ate|at[oa]?|ad[oa]|[ée]e?)|confidential|no-?daydreamd?|私密|私人|非公開|プライベート|비공개|личное)"
_ANY_HINT = re.compile(r"priv|confidential|sensitive|daydream|私密|私人|非公開|プライベート|비공개|личное")
_TAG_PART = re.compile(rf"[\W_]*+{_WORD}(?:-notes?)?(?![a-z0-9-])")
_ONLY_THE_WORD = re.compile(rf"[\W_]*+{_WORD}(?:/\S*+)?[\W_]*+")
_TAG = re.compile(r"(?<![a-z0-9/&#])(?<!\]\()(?:#(?!\[\[)|@(?=private(?![\w./])))([^\s,.;()]++)")
_PAGE_OR_COMMENT = re.compile(r"\[\[([^\[\]|#\n]++)|(?:%%|<!--)([^%>\n]{1,30}+)")
_KEY = re.compile(
    r"""(?:^[ \t>*+#:-]*+|[{,\[(][ \t]*+|(?:%%|<!--)[ \t]*+|(?<= )(?=[\w*-]++::))"""
    r"""["'*_]*+([\w.-]{1,40}+)["'*]*+[ \t]*+(::|[:=])""",
    re.MULTILINE,
)
_LIST = re.compile(r"\s*+\[(?!\[)[^\]]*+\]|[ \t]*+(?:[>|#][^\n]*+)?(?:\n++[ \t#-][^\n]*+)++")
_ITEM = re.compile(r"\[\[[^\[\]]*+\]\]|[^,;、\n\[\]{}()]++")
_FLAG_KEY = re.compile(rf"(?:is[_-]?)?(?:{_WORD}|sensitive|daydreamd?[._-](?:ignore|exclude|skip))")
_TAG_KEY = re.compile(r"(?:file|roam_)?tags?|keywords?|labels?|标签|タグ")
_PROSE_KEYS = {"title", "description", "summary", "aliases", "alias", "name"}
_YES = re.compile(r"\W*+(?:true|yes|on|1|y|t|x|ja|oui|s[ií]|是)(?!\w| +\w)|\W*[✅✔☑🔒]")
_NO = re.compile(r"\W*+(?:false|no|off|0|n|nil|null|none|never|skip|ignore|exclude)\b")
_OPT_OUT = re.compile(r"""daydreamd["'*_ \t]*+[:=]++[\s"'*\[]*+(?:false|no|off|0)\b""")


def private_mark(properties: str, body: str) -> str | None:
    """Why a note is withheld, if it is. Frontmatter that is unclosed or misplaced is in the body, and still counts."""
    if not _ANY_HINT.search(fold(f"{properties}\n{body}")):
        return None
    return _mark(fold(properties), is_frontmatter=True) or _mark(fold(without_code(body)), is_frontmatter=False)


def is_private(tag: str) -> bool:
    """Any level counts: `private/health` and `work/private`, but not `private-equity`."""
    return any(map(_TAG_PART.match, re.split(r"[/#:]", fold(tag))))


def _mark(text: str, is_frontmatter: bool) -> str | None:
    if _OPT_OUT.search(text):
        return OPTED_OUT
    named = (page or comment for page, comment in _PAGE_OR_COMMENT.findall(text))
    if any(map(is_private, _TAG.findall(text))) or any(map(_ONLY_THE_WORD.fullmatch, named)):
        return TAGGED
    list_items = (line for line in text.split("\n") if is_frontmatter and not re.search("[:=]", line))
    if any(map(_ONLY_THE_WORD.fullmatch, list_items)):
        return TAGGED
    fields = (field for field in _fields(text) if _ANY_HINT.search(" ".join(field)))
    marks = (_field_mark(key, value, is_frontmatter or sign == "::") for key, sign, value in fields)
    return next(filter(None, marks), None)


def _fields(text: str) -> Iterator[tuple[str, str, str]]:
    """Each key, its sign and its value, in YAML, TOML, JSON, Logseq's and Dataview's forms, and Org's."""
    for key in _KEY.finditer(text):
        rest = text[key.end() : key.end() + 2000]
        listed = _LIST.match(rest) if key[2] != "::" else None
        yield key[1].strip("_"), key[2], listed[0] if listed else rest.partition("\n")[0]


def _field_mark(key: str, value: str, is_property: bool) -> str | None:
    """A property is a mark unless it plainly says otherwise. A line of prose has to say so plainly."""
    is_set = is_property and bool(value.strip(" \t\"'"))
    if key in ("daydreamd", "daydream"):
        if value.strip(" \t\"'") == "kept":
            return OUR_OWN
        return OPTED_OUT if is_set and not _YES.match(value) else None
    if _FLAG_KEY.fullmatch(key) and (_YES.match(value) or (is_set and not _NO.match(value))):
        return f"has {key}: true"
    if _TAG_KEY.fullmatch(key) and any(map(is_private, _tags(value))):
        return TAGGED
    items = _ITEM.findall(re.sub(r" #\s.*", "", value)) if is_property else [value]
    return "is marked private" if key not in _PROSE_KEYS and any(map(_ONLY_THE_WORD.fullmatch, items)) else None


def _tags(value: str) -> Iterator[str]:
    for item in _ITEM.findall(value):
        yield from [re.sub(r"(?<=\w) +(?=\w)", "-", item)] if item.startswith("[[") else item.split()
