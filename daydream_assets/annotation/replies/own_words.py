"""A reply without what it quotes.

To stay linear, each pattern is bounded, stops at its own opener, or runs to the end when it is not closed.
"""

import re

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_MAIL_TAIL = re.compile(
    r"^(?:(?:On|Am|Le|El|Em|Il|Op) [^\n]{0,200}\n?[^\n]{0,100}"
    r"\b(?:wrote|schrieb|écrit|escribió|escreveu|scritto|schreef)[^\n:]{0,100}:[ \t]*$"
    r"|-{2,} ?Original Message|_{10,}$|From: [^\n]*@|-- $|Sent from my |Reply to this email directly)",
    re.MULTILINE,
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(blockquote|details|pre|code|del|s)(?: [^<>]*)?>.*?(?:</\1>|\Z)", re.DOTALL)
_INLINE_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)([^`]+)\1")
_COMMIT = re.compile(r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}")
_MARKUP = re.compile(r"~~[^~\n]+~~|!\[[^\[\]\n]*\]|</?[a-z][^<>\n]*>|(?<!\w)@[\w/-]+(?:\[bot\])?")
_QUOTATION = re.compile(r""""[^"\n]*"|[“„][^“”„\n]*[”“]|«[^«»]*»|「[^「」]*」|(?<!\w)['‘][^'‘’\n]+['’](?!\w)""")
_LINK = re.compile(r"https?://[^\s)]+")


def own_words(reply: str) -> str:
    """The writer's own text. Code, quotations and links leave a placeholder, so that sentences keep their shape."""
    text = "\n".join(_outside_quotes(_outside_fences(reply.splitlines())))
    text = _MAIL_TAIL.split(text, maxsplit=1)[0]
    text = _INLINE_CODE.sub(lambda code: " _commit_ " if is_commit(code[2]) else " _code_ ", text)
    text = _HIDDEN.sub(" ", text)
    text = _LINK.sub(lambda link: " _commit_ " if "/commit" in link[0] else " _link_ ", text)
    return _QUOTATION.sub(" _quotation_ ", _MARKUP.sub(" ", text))


def is_commit(word: str) -> bool:
    return 7 <= len(word) <= 40 and _COMMIT.fullmatch(word) is not None


def _outside_fences(lines: list[str]) -> list[str]:
    kept, fence = [], ""
    for line in lines:
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif opener := _FENCE.match(line):
            fence = opener[1]
            kept.append("")
        else:
            kept.append(line)
    return kept


def _outside_quotes(lines: list[str]) -> list[str]:
    kept, previous, quoted = [], "", False
    for line in lines:
        indented_code = line.startswith(("    ", "\t")) and (quoted or not previous.strip())
        quoted = line.lstrip().startswith(">") or indented_code or (quoted and _runs_on(previous, line))
        if not quoted or "-->" in line:  # dropping the end of an HTML comment would hide the rest of the reply
            kept.append("-->" if quoted else line)
        previous = line
    return kept


def _runs_on(previous: str, line: str) -> bool:
    """Markdown lets a quote wrap without a second `>`, but people also answer right below one."""
    return previous.rstrip()[-1:].isalpha() and line[:1].islower()
