"""A person's login, where it names the person. Many logins are also words of the code, and those stay."""

import re
from collections.abc import Iterable
from functools import lru_cache

from stringzilla import contains

from daydreamd.common.redaction.text import words

MENTION = re.compile(r"@[A-Za-z0-9][\w-]*")
ANONYMOUS = "reviewer"
PERSON_FIELDS = ("login", "author", "user", "username", "assignee", "reviewer")

_NO_WORD = re.compile(r"(?=.*[a-z])(?=.*[\d-]).{6,}")
_BOTS = words("github-actions dependabot renovate coderabbitai copilot gemini-code-assist chatgpt-codex-connector")
_REACH = 40
_NAMES_A_PERSON = re.compile(
    rf"""(?:github\.com/|(?:{"|".join(PERSON_FIELDS)})\\*["']?: ?\\*["']?|(?:todo|fixme)\(|-by: )$"""
)
_OPENS_A_PATH = re.compile(
    r"(?:origin/|upstream/|refs/heads/|/home/|/users/|branch:? [`'\"]?|#\d+ from |checkout (?:-b )?)$"
)
_OWNS_A_REPOSITORY = re.compile(r"(?:\.com[/:]|repos/|\.io/|uses: |@)$")
_AT_LINE_START = re.compile(r"(?:^|[\n\0]|\\n)(?:[\s\d→+*-]|\\t)*+@$")
_ANNOTATES = re.compile(
    r"[ \t]*+(?:[\r\n]|\\[rn])| (?:@|\{|\"|(?:public|private|protected|void|fun|func|var|val|def|class)\b)"
)
_CALLED_AN_ANNOTATION = re.compile(r"`? (?:annotation|decorator|attribute|tag|method)| ?=[^=]")
_ANNOTATIONS = words(
    "after async before bean builder component data deprecated entity inject input mock nullable output override param "
    "property query rule service state table test value"
)


class Logins:
    """Those of one run. `repositories` are its own OWNER/REPO names, which stay whoever the owner is."""

    def __init__(
        self, logins: Iterable[str] = (), repositories: Iterable[str] = (), branches: Iterable[str | None] = ()
    ) -> None:
        self._logins = sorted({each.lower() for each in logins if each and not each.endswith("[bot]")} - _BOTS)
        self._repositories, self._branches = tuple(map(str.lower, repositories)), tuple(filter(None, branches))

    def __contains__(self, text: str) -> bool:
        return text.lower() in self._logins

    def found_in(self, text: str | bytes) -> list[str]:
        """Those that are anywhere in the text, even as part of a word."""
        if not self._logins:
            return []
        lowered = (text.encode("ascii", "replace") if isinstance(text, str) else text).lower()  # faster than str.lower
        return [login for login in self._logins if contains(lowered, login)]

    def hidden(self, text: str) -> str:
        for login in self.found_in(text):
            text = self._without(login, text)
        return text

    def _without(self, login: str, text: str) -> str:
        for branch in (each for each in self._branches if each.lower() not in self._repositories):
            text = text.replace(branch, re.sub(rf"(?i)(?<![^/]){re.escape(login)}(?=[/_-])", ANONYMOUS, branch))
        return _as_a_part(login).sub(lambda use: ANONYMOUS if self._names_the_person(use) else use[0], text)

    def _names_the_person(self, use: re.Match[str]) -> bool:
        text, (start, end) = use.string, use.span()
        before, after = text[max(0, start - _REACH) : start].lower(), text[end : end + _REACH]
        is_no_word = bool(_NO_WORD.fullmatch(use[0].lower()))
        if after.startswith("/"):
            is_owner = _OWNS_A_REPOSITORY.search(before) or text[start : end + 101].lower().startswith(
                self._repositories
            )
            return not is_owner and (is_no_word or bool(_OPENS_A_PATH.search(before)))
        if re.match(r"[_(]|\.\w", after) or before.endswith("_"):
            return False
        if before.endswith("@"):
            return not after.startswith("-") and (is_no_word or not _is_annotation(use[0], before, after))
        return is_no_word or bool(_NAMES_A_PERSON.search(before) and not after.startswith("-"))


NOBODY = Logins()


def without_logins(text: str, logins: Iterable[str]) -> str:
    return Logins(logins).hidden(text)


@lru_cache(maxsize=1024)
def _as_a_part(login: str) -> re.Pattern[str]:
    """It looks behind only after the login, or it would do so at every character."""
    word = re.escape(login)
    return re.compile(rf"{word}(?:(?<![A-Za-z0-9]{word})|(?<=\\[nt]{word}))(?![A-Za-z0-9])", re.IGNORECASE)


def _is_annotation(word: str, before: str, after: str) -> bool:
    """Or a decorator, a variable of Ruby's, or the version in `name@next`."""
    if re.search(r"(?<!\\)\w@$", before) or _CALLED_AN_ANNOTATION.match(after):
        return True
    if word.lower() in _ANNOTATIONS and (word.istitle() or before.endswith(("`@", "* @"))):
        return True
    stands_over_code = _AT_LINE_START.search(before) and _ANNOTATES.match(after)
    return bool(stands_over_code and (word[0].isupper() or word in _ANNOTATIONS))
