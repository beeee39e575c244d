"""Bots that post from an ordinary account, which GitHub shows as a person's."""

from collections.abc import Collection

from msgspec.structs import replace

from daydream_assets.archive import Archive
from daydream_assets.harvest.evidence import Comment, PullRequest, Thread
from daydreamd.common.files import write_whole

FILE = "bots.txt"


def bot_users(archive: Archive, named: Collection[str], *, remember: bool) -> frozenset[str]:
    """The archive remembers those that were named, lest a later harvest take them for people."""
    listed = {_plain(login) for _, login in archive.user_lines(FILE)}
    if (new := sorted(set(map(_plain, named)) - listed)) and remember:
        path = archive.root / FILE
        kept = path.read_bytes().splitlines() if path.exists() else []
        write_whole(path, b"\n".join([*kept, *map(str.encode, new), b""]))
    return frozenset(listed.union(new))


def with_bots(pull: PullRequest, bots: Collection[str]) -> PullRequest:
    def people(logins: Collection[str]) -> list[str]:
        return [login for login in logins if _plain(login) not in bots]

    def comment(each: Comment) -> Comment:
        return replace(each, by_bot=True) if each.author and _plain(each.author) in bots else each

    def thread(each: Thread) -> Thread:
        return replace(
            each,
            opening=comment(each.opening),
            replies=list(map(comment, each.replies)),
            resolved_by=each.resolved_by if people([each.resolved_by or ""]) else None,
            thumbs_up=people(each.thumbs_up),
            thumbs_down=people(each.thumbs_down),
        )

    if not bots:
        return pull
    reviewers = people(pull.reviewers)
    approved = pull.approved_commit if reviewers else None
    return replace(pull, reviewers=reviewers, approved_commit=approved, threads=list(map(thread, pull.threads)))


def _plain(login: str) -> str:
    return login.strip().removeprefix("@").lower().removesuffix("[bot]")
