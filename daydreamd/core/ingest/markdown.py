"""One Markdown note: its text, its links, and whether it asks to be left alone.

Frontmatter is searched rather than parsed: templates leave invalid YAML, and such a note's opt-out must still hold.
"""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from daydreamd.core.ingest.words import fold

_FRONTMATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PROPERTIES = re.compile(r"""(?:\s*+#[^\n]*+)*+\s*+(?:\Z|\{|<%|["']?[\w-][\w .-]{0,40}["']?[ \t]*(?::|=))""")
_CODE = r"^[ \t>]{0,12}(```|~~~)[^`\n]*+(?s:.*?)^[ \t>]{0,12}\1|``[^\n]{1,500}?``|`[^`\n]++`"
_CODE_OR_COMMENT = re.compile(rf"(?:{_CODE})|(?P<comment>(?s:%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)))", re.MULTILINE)
_OPT_OUT = re.compile(
    r"""(?:^|[{,])[ \t]*+["']?daydreamd["']?[ \t]*[:=]\s*+["']?(?:false|no|off|0)\b""", re.IGNORECASE | re.MULTILINE
)
_PRIVATE_TAG = re.compile(r"(?<![\w/&#])(?<!\]\()#private(?![\w-])", re.IGNORECASE)
_WIKILINK = re.compile(r"\[\[([^\[\]|#\\\n]++)")
_LINK = re.compile(r"\](?:\(|: )(?:<([^<>#\n]++)|([^()\[\]#\s]++))")
_INLINE_FILE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]++")


@dataclass(frozen=True)
class Note:
    text: str
    targets: list[str]
    aliases: list[str]
    withheld: str | None


def parse_note(source: str) -> Note:
    properties, body = _split_frontmatter(source.lstrip())
    text = _CODE_OR_COMMENT.sub(lambda match: "" if match["comment"] else match[0], body)
    prose = _CODE_OR_COMMENT.sub(lambda match: match["comment"] or " ", body)
    linking = f"{properties}\n{prose}"
    targets = [*_WIKILINK.findall(linking), *(unquote(angled or bare) for angled, bare in _LINK.findall(linking))]
    aliases = _values(properties, "alias(?:es)?")
    return Note(_INLINE_FILE.sub("", text).strip(), targets, aliases, _withheld(properties, prose))


def is_private(tag: str) -> bool:
    return fold(tag).lstrip("#").partition("/")[0] == "private"


def _split_frontmatter(source: str) -> tuple[str, str]:
    """A note may also open with a horizontal rule, and then nothing is dropped."""
    match = _FRONTMATTER.match(source)
    if match and _PROPERTIES.match(match[2]):
        return match[2], source[match.end() :]
    return "", source


def _withheld(properties: str, prose: str) -> str | None:
    # Frontmatter that is unclosed or misplaced ends up in the prose, and still counts.
    both = f"{properties}\n{prose}"
    tags = [tag for value in _values(both, "tags?") for tag in value.split()]
    if _OPT_OUT.search(both):
        return "has daydreamd: false"
    if _PRIVATE_TAG.search(both) or any(map(is_private, tags)):
        return "is tagged #private"
    return "is a drawing" if re.search(r"^excalidraw-plugin:", properties, re.MULTILINE) else None


def _values(properties: str, key: str) -> list[str]:
    pattern = rf"""(?:^|[{{,])[ \t]*+["']?{key}["']?[ \t]*[:=]+(.*+(?:\n++[ \t-].*+)*+)"""
    listed = "\n".join(re.findall(pattern, properties, re.IGNORECASE | re.MULTILINE))
    return [value for item in re.split(r"[,;\n\[\]{}]", listed) if (value := item.strip(" \t\"'-"))]
