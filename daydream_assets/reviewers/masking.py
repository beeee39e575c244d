"""Sets a comment's code aside, so that the prose around it can be cleaned without touching it.

A Markdown parser would not do: it cannot give inline code back as it was typed, and it follows a bot's broken fence
to the end of the comment, over the footer and the verdict.
"""

import re
from functools import lru_cache

PLACEHOLDER = re.compile(r"\0(\d+)\0")

_FENCE = r"^(?P<margin>[ \t>]*+(?:[-*+] ++|\d\d?\. ++)?)(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+(?=[^~\n]*+$))(?P<info>.*)"
_INLINE = r"(?<![`\\])(?P<ticks>`{1,4}+)(?!`)(?P<inline>.+?)(?<!`)(?P=ticks)(?!`)"
_TOKEN = re.compile(rf"{_FENCE}|(?=[`<])(?:{_INLINE}|(?P<marker><!--))", re.MULTILINE)
_INDENTED_LINE = r"(?: {4}|\t)(?!.*(?:```|details>)).*+"
_TOKEN_OR_INDENTED = re.compile(rf"{_TOKEN.pattern}|(?<=\n\n){_INDENTED_LINE}(?:\n++{_INDENTED_LINE})*+", re.MULTILINE)
_JSON_MARKER = re.compile(r"<!-- ?[\w-]{1,40}:? ?\{")
_COMMIT = re.compile(r"[0-9a-f]{7,40}")
_FOOTER_LINE = r"^(?:<!--|</?details|<su[bp]>|\W{0,4}(?:Addressed|Resolved) in |No longer relevant|Useful\? React)"
_BOT_FOLD = re.compile(
    r"^(?:<!-- suggestion_|<details>\s{0,4}<summary>.{0,12}(?:Prompt|Committable sugg))", re.MULTILINE
)


class MaskedText:
    """`prose` is the body without hidden markers, and with a placeholder for each piece of code."""

    def __init__(self, body: str, *, indented_code: bool = False) -> None:
        self._body = body.replace("\r\n", "\n").replace("\0", "\ufffd")
        self._pieces: list[str] = []
        self._suggestions: dict[str, str] = {}  # the placeholder of a plain fence, by its content
        self._fences_are_broken = False
        self._last_marker_end = self._body.rfind("-->")
        self._last_json_end = self._body.rfind("} -->")
        self._tokens = _TOKEN_OR_INDENTED if indented_code and "<" in body else _TOKEN
        self.prose = self._mask() if any(sign in body for sign in ("`", "<", "~~~")) else self._body

    @property
    def suggestion(self) -> str | None:
        return next(iter(self._suggestions)) if len(self._suggestions) == 1 else None

    def restore(self, prose: str) -> str:
        return PLACEHOLDER.sub(lambda match: self._pieces[int(match[1])], prose) if "\0" in prose else prose

    def _set_aside(self, code: str) -> str:
        self._pieces.append(code)
        return f"\0{len(self._pieces) - 1}\0"

    def _mask(self) -> str:
        parts, position = [], 0
        while token := self._tokens.search(self._body, position):
            parts.append(self._body[position : token.start()])
            read = self._fence if token["fence"] else self._marker if token["marker"] else self._code
            replacement, position = read(token)
            parts.append(replacement)
        if self.suggestion is not None:  # alternatives stay in the text, as plain code
            placeholder = self._suggestions[self.suggestion]
            parts = ["" if part == placeholder else part for part in parts]
        return "".join(parts) + self._body[position:]

    def _code(self, token: re.Match[str]) -> tuple[str, int]:
        """A commit id stays in view, since it is what tells "Resolved in `4f2c9ab`" from prose."""
        return token[0] if _COMMIT.fullmatch(token["inline"] or "") else self._set_aside(token[0]), token.end()

    def _marker(self, token: re.Match[str]) -> tuple[str, int]:
        if token.end() > self._last_marker_end:
            return token[0], token.end()
        holds_json = token.end() < self._last_json_end and _JSON_MARKER.match(self._body, token.start())
        closer = "} -->" if holds_json else "-->"  # JSON may quote a marker
        return "", self._body.index(closer, token.end()) + len(closer)

    def _fence(self, token: re.Match[str]) -> tuple[str, int]:
        content_end, end = self._fence_end(token)
        if token["info"].strip().lower() != "suggestion" or ">" in token["margin"]:
            return self._set_aside(self._body[token.start() : end]), end
        lines = self._body[token.end() : content_end].split("\n")[1:]
        content = "\n".join(_outdent(line, len(token["margin"])) for line in lines)
        if content not in self._suggestions:
            self._suggestions[content] = self._set_aside(f"{token['fence']}\n{content}\n{token['fence']}")
        return self._suggestions[content], end

    def _fence_end(self, token: re.Match[str]) -> tuple[int, int]:
        """Where the content and the whole fence end. One that was left open ends where the bot's footer starts."""
        shape = token["fence"], len(token["margin"]), ">" in token["margin"]
        if not self._fences_are_broken:
            closer = _closer(*shape, at_footer=False).search(self._body, token.end())
            # A fence nested in another turns the outer one's closer into an opener, which has no language.
            if closer and (token["info"] or not _BOT_FOLD.search(self._body, token.end(), closer.start())):
                return closer.span()
            self._fences_are_broken = True
        closer = _closer(*shape, at_footer=True).search(self._body, token.end())
        return closer.span() if closer else (len(self._body.rstrip("\n")), len(self._body))


@lru_cache(maxsize=64)
def _closer(fence: str, margin: int, quoted: bool, *, at_footer: bool) -> re.Pattern[str]:
    ends = [rf"\n[ \t{'>' * quoted}]{{0,{margin + 3}}}{fence[0]}{{{len(fence)},}}+[ \t]*+$"]
    if quoted:
        ends.append(r"(?=\n(?![ \t]*+>))")
    if at_footer:
        ends.append(rf"(?=\n\n?{_FOOTER_LINE})")
    return re.compile("|".join(ends), re.MULTILINE)


def _outdent(line: str, margin: int) -> str:
    return line[:margin].lstrip(" ") + line[margin:]
