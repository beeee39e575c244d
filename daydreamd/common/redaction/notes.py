"""Whatever follows a label such as "Password:" in a person's note, however it is laid out."""

import re
from collections.abc import Iterator

from daydreamd.common.redaction.text import MARK, Span

_SPACED = (  # labels in scripts that put spaces between words
    r"pass[ _-]?(?:words?|phrases?|codes?)|passwd|pwd?|p/w|puk|cv[vc]|psk|pin[ -]?(?:codes?|number|nummer)"
    r"|(?:api|access|secret|private|licen[cs]e|recovery|encryption|product|wi-?fi|wpa2?|network)[ _-]?keys?"
    r"|(?:api|access|auth|bot)[ _-]?token|client[ _-]?secret|(?:seed|recovery|secret)[ _-](?:phrase|words)"
    r"|(?:door|gate|alarm|safe|lock|garage|access|security|recovery|backup|unlock|entry)[ _-](?:codes?|combination)"
    r"|credentials|ｐｉｎ|login(?=:[^\n/]{1,60}/)"
    r"|geheimzahl|zugangs(?:code|daten)|mots? de passe|mdp|code (?:secret|pin|confidentiel|d.accès)|digicode"
    r"|contrase[ñn]as?|clave|senhas?|palavras?[ -](?:passe|chave)|parola d.(?:ordine|accesso)|codice (?:pin|segreto)"
    r"|hasło|heslo|adgangskode|salasana|jelszó|şifre(?:si|m)?|parol[aă]|kata sandi|mật khẩu"
    r"|парол[ьияюе]\w{0,2}|пин(?:-?код)?|пін(?:-?код)?|κωδικός|סיסמה|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड"
)
_ENDS_A_COMPOUND = r"passw[oö]rt(?:er)?|kennw[oö]rt(?:er)?|wachtwoord(?:en)?|password|lösenord|passord"
_UNSPACED = r"密码|密碼|口令|密钥|密鑰|金鑰|パスワード|パスフレーズ|パスコード|暗証番号|비밀 ?번호|비번|암호|รหัสผ่าน"
_LETTER = r"[^\W_\u2e80-\ud7ff]"  # Chinese, Japanese and Korean run on into a label
_LABEL = re.compile(  # of lower-case text, which is several times faster to search
    rf"(?:(?<!{_LETTER})(?<!\$\()(?:{_SPACED}|(?P<ambiguous>pins?|pass|secret|token))|{_ENDS_A_COMPOUND})(?!{_LETTER})"
    rf"|{_UNSPACED}"
)
_MARKUP = r"""(?:[*_`~"'\]」】]|==|</\w{1,8}>){0,6}+"""
_GAP = r"[^\S\n]{0,40}+"
_OF_WHAT = r"(?:[^\n:：=|.;!?。，、]|\.(?=\w)){0,40}?"  # "for the router", "(work)"
_COLON = re.compile(rf"{_OF_WHAT}(?:::?|：|=>?(?!=)|＝|[-=]>|→|\t| [-–—]{{1,2}} |\||</t[dh]>)(?!//){_MARKUP}{_GAP}")
_VERB = re.compile(
    rf"{_MARKUP}(?:{_OF_WHAT} (?:is|was|are|ist|lautet|est|es|é|è|är|er|это|(?:changed|set|reset) to|to(?= \S*\d))"
    rf"(?: now)? |码?(?:是|为|為|改成|は|는|은)){_GAP}",
    re.IGNORECASE,
)
# With nothing between them, a value is known by its digits or by being set off.
_ADJACENT = re.compile(
    rf"""{_MARKUP}(?:码|[^\S\n]{{0,4}}+)(?P<value>(?<=\s)(?:`[^`\n]{{1,80}}+`|"[^"\n]{{1,80}}+"|“[^”\n]{{1,80}}+”"""
    r"|\*\*[^*\n]{1,80}+\*\*)|(?<![!-~])(?=[!-~]{0,40}\d)[!-~]{3,80}+(?:[ -]\d++)*+)"
)
_LAST_WORD = re.compile(r" (?!\()(\S{3,80}+)(?<![.?*])\r?(?=\n|\Z)")
_ALONE = re.compile(rf"{_OF_WHAT}{_MARKUP}{_GAP}(?=\n)")
_TITLE = re.compile(r"[\s>]*+(?:#{1,6} .*|(?:[-*+] )?(?:\*\*|__).*|(?:[-*+] )?(?:\S+ )?)")
_LINE_START = re.compile(r"[\W\d_]*+(?:\[[ xX]\] )?")
_REST_OF_LINE = re.compile(r"[^\r\n]*+")
_REST_OF_SENTENCE = re.compile(r"(?:[^\r\n.。]|\.(?!\s|$))*+")
_ONE_WORD = re.compile(r"\S{0,80}\d|\S{1,80}+[^\S\n]{0,40}+(?:\n|$|\|)")
_BELOW = re.compile(
    r"""[^\n]*+\n[\s>]*+(?:
          (?:```|~~~)[^\n]*+\n(?P<fenced>(?s:.*?))\s?(?=```|~~~|\Z)
        | (?P<listed>(?:[-*+]|\d+[.)])[ ][^\r\n]*+(?:\r?\n[ \t>]*+(?:[-*+]|\d+[.)])[ ][^\r\n]*+)*+)
        | (?!\#+[ ]|\|)(?P<line>[^\r\n]++))""",
    re.VERBOSE,
)
_TABLE = re.compile(
    r"^(?P<head>[^\n]*+)\n(?=[^\n]*\|)[ \t>|:]*+-[ \t|:-]*+\r?(?P<rows>(?:\n[^\n|]*+\|[^\n]*+)++)", re.MULTILINE
)
_CELL = re.compile(r"(?:\\.|\[\[[^\[\]\n]*+\]\]|[^|\n])++|(?<=\|)(?=\|)")
_ROW = re.compile(r"\n[ \t>]*+\|?([^\n]*+)")
_NOTHING = re.compile(rf"(?:[\s*_`\"'|>-]|{re.escape(MARK)})*+")


def labelled_in_prose(text: str) -> Iterator[Span]:
    for start, end in (*_after_labels(text), *_under_column_heads(text)):
        if not _NOTHING.fullmatch(text, start, end):
            yield start, end


def _after_labels(text: str) -> Iterator[Span]:
    lowered, position = text.replace("İ", "I").lower(), 0  # the one letter that would grow, and shift the offsets
    while label := _LABEL.search(lowered, position):
        span = _value_of(text, label)
        position = span[1] if span else label.end()
        if span and not text.startswith(MARK, span[0]):
            yield span


def _value_of(text: str, label: re.Match[str]) -> Span | None:
    before = text[max(0, label.start() - 80) : label.start()].rpartition("\n")[2]
    adjacent = _ADJACENT.match(text, label.end())
    if link := _link(text, label, before):
        rest = _rest_after(link)
        if adjacent:
            return min(adjacent.start("value"), link.end()), link.end() + len(rest)
        is_empty = len(rest) < 3 and not any(map(str.isalnum, rest))
        return _below(text, link.end()) if is_empty else (link.end(), link.end() + len(rest))
    if adjacent:
        return adjacent.span("value")
    below = _below(text, label.end()) if _is_title(text, label, before) else None
    last_word = None if _is_ambiguous(text, label) or "#" in before else _LAST_WORD.match(text, label.end())
    return last_word.span(1) if last_word else below


def _link(text: str, label: re.Match[str], before: str) -> re.Match[str] | None:
    """ "Token: abc" has one. "The secret: rest the dough" and "a pass over the data: twice as fast" have none."""
    links = filter(None, (_COLON.match(text, label.end()), _VERB.match(text, label.end())))
    link = min(links, key=re.Match.end, default=None)
    if not link or not _is_ambiguous(text, label):
        return link
    is_colon = link.re is _COLON
    is_next = not any(map(str.isalnum, link[0])) if is_colon else len(link[0].split()) == 1
    is_a_field = (is_colon and _LINE_START.fullmatch(before)) or _ONE_WORD.match(text, link.end())
    return link if is_next and is_a_field else None


def _is_ambiguous(text: str, label: re.Match[str]) -> bool:
    return bool(label["ambiguous"]) and not text.startswith("PIN", label.start())


def _rest_after(link: re.Match[str]) -> str:
    rest = (_REST_OF_LINE if link.re is _COLON else _REST_OF_SENTENCE).match(link.string, link.end())
    return rest[0] if rest else ""


def _is_title(text: str, label: re.Match[str], before: str) -> bool:
    """A heading, or a line that holds little but the label."""
    after = _ALONE.match(text, label.end())
    if _is_ambiguous(text, label) or not after or not _TITLE.fullmatch(before):
        return False
    return len(after[0].split()) <= 1 or before.lstrip().startswith(("#", "**"))


def _below(text: str, position: int) -> Span | None:
    """The next line, list or fenced block."""
    block = _BELOW.match(text, position)
    return block.span(str(block.lastgroup)) if block else None


def _under_column_heads(text: str) -> Iterator[Span]:
    for table in _TABLE.finditer(text) if "|" in text else ():
        heads = _CELL.findall(table["head"].lstrip(" \t>").removeprefix("|"))
        columns = {number for number, head in enumerate(heads) if _LABEL.search(head.lower())}
        for row in _ROW.finditer(text, *table.span("rows")) if columns else ():
            cells = _CELL.finditer(text, *row.span(1))
            yield from (_trimmed(cell) for number, cell in enumerate(cells) if number in columns)


def _trimmed(cell: re.Match[str]) -> Span:
    start = cell.end() - len(cell[0].lstrip())
    return start, start + len(cell[0].strip())
