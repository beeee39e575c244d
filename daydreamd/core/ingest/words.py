"""What counts as a word."""

import re
import unicodedata

# These scripts put no spaces between words, so each character stands in for one.
_CHINESE_AND_JAPANESE = "\u3040-\u30ff\u3400-\u9fff"
_THAI_AND_KIN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # with Lao, Burmese and Khmer
_UNSPACED = _CHINESE_AND_JAPANESE + _THAI_AND_KIN
_VOWEL_SIGNS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # not letters, to `re`
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}++(?:[{_VOWEL_SIGNS}]++{_LETTER}*+)*+|(?=\w)[{_UNSPACED}]")
_ASCII_FOLDING = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_CHARACTERS_A_WORD = {re.compile(rf"(?=\w)[{_CHINESE_AND_JAPANESE}]"): 1.6, re.compile(rf"(?=\w)[{_THAI_AND_KIN}]"): 3}

_QUERY_LANGUAGES = "dataview|dataviewjs|datacore\\w*|query|tasks|base|button|meta-bind[\\w-]*|folder-overview|ccard"
_NOT_WORDS = re.compile(
    "|".join(
        [
            rf"```[ \t]*(?:{_QUERY_LANGUAGES})[ \t]*\n[^`]*+(?:`(?!``)[^`]*+)*+```",
            r"`\$?= ?[^`\n]++`",  # Dataview's inline queries
            r"#\+(?i:begin_query)[^#]*+(?:#(?!\+)[^#]*+)*+#\+\w+",
            r"\{\{(?:query|embed|renderer|video|youtube|tweet)\b[^{}\n]*+\}\}",
            r"\$\$[^$]{1,3000}+\$\$|\$(?<![\w$]\$)(?=\S)[^$\n]{1,300}+(?<=\S)\$(?!\w)",
            r"\\\((?:[^\\\n]|\\[^()\n]){1,300}+\\\)|\\(?<!\w\\)[a-zA-Z]{2,}",
            r"!\[\[[^\[\]\n]*+\]\]|\[\[[^\[\]|\n]*+\||\((?<=\]\()(?:[^()\s]|\([^()\s]*+\))*+\)",
            r"https?://[^\s<>\[\]()\"'`\u3000-\u303f\uff00-\uffef]++|www\.[\w./-]++",
            r"</?[a-zA-Z][\w-]*+(?:\s++[\w:-]++=[^<>]{0,2000}+)?\s*+/?>|&#?\w{2,8};",
            r"\[[ xX]\]|\[![\w-]++\]|\[\^[\w-]++\]|\^(?<= \^)[\w-]++$|```[\w+-]++$|\(\([\da-f-]{36}\)\)",
        ]
    ),
    re.MULTILINE,
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    if text.isascii():  # the same words, several times as fast
        return text.translate(_ASCII_FOLDING).split()
    return _WORD.findall(fold(text))


def without_markup(text: str) -> str:
    """What a person reads as words: no addresses, formulas, HTML tags, embeds or queries."""
    return _NOT_WORDS.sub(" ", text)


def length(text: str) -> float:
    """In words, or about as many as the same text would take in English."""
    if text.isascii():
        return len(words(text))
    folded = fold(text)
    surplus = sum(len(script.findall(folded)) * (1 - 1 / size) for script, size in _CHARACTERS_A_WORD.items())
    return len(words(folded)) - surplus
