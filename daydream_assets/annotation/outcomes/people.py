"""Whose word on a finding counts: no bot's, no passer-by's, and not that of whoever made it."""

from collections.abc import Iterable

from daydream_assets.harvest.evidence import DAYDREAM, Comment, PullRequest, Thread
from daydream_assets.reviewers import PERSON, has_footer, is_bot_login, reviewer_name


def peoples_replies(thread: Thread, pull: PullRequest, *, private: bool) -> list[Comment]:
    involved = _involved(thread, pull)

    def counts(reply: Comment) -> bool:
        passer_by = not private and reply.association == "NONE" and not (reply.author and reply.author in involved)
        by_person = reviewer_name(reply.author, is_bot=reply.by_bot, body="") == PERSON and not has_footer(reply.body)
        return by_person and not passer_by and not _made_it(reply.author, thread)

    return list(filter(counts, thread.replies))


def others_among(logins: Iterable[str | None], thread: Thread) -> list[str]:
    """The people, of those who resolved a thread or reacted to it."""
    return [login for login in logins if login and not is_bot_login(login) and not _made_it(login, thread)]


def known_reactor(thread: Thread, pull: PullRequest) -> bool:
    """GitHub gives no association for a reaction, so only the pull request shows who is no passer-by."""
    reactors = others_among([*thread.thumbs_up, *thread.thumbs_down], thread)
    comments = (comment for each in pull.threads for comment in (each.opening, *each.replies))
    associated = {each.author for each in comments if each.association != "NONE"}
    return not (_involved(thread, pull) | associated).isdisjoint(reactors)


def _involved(thread: Thread, pull: PullRequest) -> set[str | None]:
    return {pull.author, thread.opening.author, *set(pull.reviewers).difference(pull.only_replied)}


def _made_it(login: str | None, thread: Thread) -> bool:
    """Daydream may post from the account of a person, who is then as free to judge it as any."""
    posted_for_daydream = thread.reviewer == DAYDREAM and not thread.opening.by_bot
    return login is not None and login == thread.opening.author and not posted_for_daydream
