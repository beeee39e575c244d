"""Who wrote a comment, and so how to read it."""

import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

from daydream_assets.errors import DaydreamError
from daydream_assets.reviewers.bots import BOTS, OTHER_BOT
from daydream_assets.reviewers.daydream import has_footer
from daydream_assets.reviewers.reading import read_bot_comment, read_person_comment
from daydream_assets.reviewers.values import ParsedComment, Reviewer

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

PERSON = "person"
ENTRY_POINT_GROUP = "daydream_assets.reviewers"


def reviewer_name(login: str | None, *, is_bot: bool, body: str, bot_users: Collection[str] = ()) -> str:
    """A bot's name, or `person`: never a person's login."""
    if has_footer(body):
        return "daydream"
    if not login or not (is_bot or _is_bot_account(login, bot_users)):
        return PERSON
    name = _names_by_login().get(_plain(login), _plain(login))
    return f"{name}[bot]" if name == PERSON else name


def is_bot_login(login: str, bot_users: Collection[str] = ()) -> bool:
    """For where GitHub gives no account type. A known app's login counts, even without `[bot]`."""
    return _is_bot_account(login, bot_users) or _plain(login) in _names_by_login()


def parse_comment(reviewer: str, body: str) -> ParsedComment:
    if reviewer == PERSON:
        return read_person_comment(body)
    bot = _reviewers().get(reviewer, OTHER_BOT)
    return bot.parse(body) if bot.parse else read_bot_comment(bot, body)


def _plain(login: str) -> str:
    return login.lower().removesuffix("[bot]")


def _is_bot_account(login: str, bot_users: Collection[str]) -> bool:
    plain = _plain(login)
    return login.lower().endswith("[bot]") or plain in _known_users() or plain in map(_plain, bot_users)


@cache
def _known_users() -> frozenset[str]:
    return frozenset(_plain(user) for bot in _reviewers().values() for user in bot.users)


@cache
def _names_by_login() -> dict[str, str]:
    return {_plain(login): name for name, bot in _reviewers().items() for login in (*bot.logins, *bot.users)}


@cache
def _reviewers() -> dict[str, Reviewer]:
    """An installed reviewer replaces ours of the same name, so a new format need not wait for a release."""
    from importlib.metadata import entry_points

    return BOTS | {point.name: _load(point) for point in entry_points(group=ENTRY_POINT_GROUP)}


def _load(point: "EntryPoint") -> Reviewer:
    failure = f"The reviewer {point.name!r} ({point.value}) failed to load"
    try:
        reviewer = point.load()
        if not isinstance(reviewer, Reviewer):
            raise DaydreamError(f"{failure}: it is not a daydream_assets.reviewers.Reviewer.")
        if isinstance(reviewer.logins, str) or isinstance(reviewer.users, str):
            raise DaydreamError(f"{failure}: its logins and users must be tuples, such as ('acme-review',).")
        for pattern in (reviewer.label, reviewer.boilerplate, reviewer.notice):
            re.compile(pattern or "")
    except (ImportError, AttributeError, re.error) as error:
        raise DaydreamError(f"{failure}: {error}") from error
    return reviewer
