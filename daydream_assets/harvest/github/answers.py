"""GitHub's answers, as typed values."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from daydream_assets.harvest.evidence import Candidate, Comment, ListedPull, PullPage, PullRequest, Repository, Thread
from daydream_assets.harvest.github.lookups import Node, nodes
from daydream_assets.harvest.github.queries import THUMBS, candidates, reactors_of
from daydream_assets.slugs import slug_key


def to_repository(slug: str, node: Node) -> Repository:
    licence, parent = (node["licenseInfo"] or {}).get("spdxId"), (node["parent"] or {}).get("nameWithOwner")
    return Repository(slug, slug_key(node["nameWithOwner"]), licence, parent and slug_key(parent), node["isPrivate"])


def to_slugs(owner: Node) -> list[str]:
    return [slug_key(each["nameWithOwner"]) for each in nodes(owner["repositories"])]


def to_candidates(sha: str, node: Node, *, same_branch: bool) -> list[Candidate]:
    return [
        Candidate(
            (slug_key(pull["repository"]["nameWithOwner"]), pull["number"]),
            any(each["commit"]["oid"] == sha for each in nodes(pull["commits"])),
            _time(pull["closedAt"]),
            same_branch,
        )
        for pull in candidates(node)
    ]


def to_page(repository: Node) -> PullPage:
    page = repository["pullRequests"]
    pulls = [ListedPull(n["number"], datetime.fromisoformat(n["updatedAt"]), _closed_at(n)) for n in nodes(page)]
    return PullPage(pulls, page["pageInfo"]["endCursor"] if page["pageInfo"]["hasNextPage"] else None)


def only_replied(pull: Node) -> list[str]:
    """GitHub wraps each reply in a review of its own, so only a review beyond those makes a reviewer."""
    replies = (reply for thread in nodes(pull["reviewThreads"]) for reply in nodes(thread["comments"])[1:])
    commented = Counter(_login(each) for each in _reviews(pull) if each["state"] == "COMMENTED")
    reviewed = {*(commented - Counter(map(_login, replies))), *map(_login, _verdicts(pull))}
    return sorted(filter(None, commented.keys() - reviewed))


def to_pull(node: Node, repliers: list[str], threads: int) -> PullRequest:
    """`repliers` and `threads` are of all its threads, of which `node` may have only some."""
    return PullRequest(
        repository=slug_key(node["repository"]["nameWithOwner"]),
        number=node["number"],
        url=node["url"],
        title=node["title"],
        state=node["state"].lower(),
        author=_login(node),
        created_at=datetime.fromisoformat(node["createdAt"]),
        closed_at=_closed_at(node),
        updated_at=_time(node["updatedAt"]),
        branch=node["headRefName"],
        base_branch=node["baseRefName"],
        head=node["headRefOid"],
        base=node["baseRefOid"],
        merge_commit=(node["mergeCommit"] or {}).get("oid"),
        reviewers=_people(review["author"] for review in _reviews(node)),
        only_replied=repliers,
        approved_commit=_approved_commit(node),
        unopposed=node["state"] == "MERGED" and not threads and _all_approve(node),
        threads=[_to_thread(thread) for thread in nodes(node["reviewThreads"])],
    )


def _reviews(pull: Node) -> list[Node]:
    return [review for review in nodes(pull["reviews"]) if review["state"] != "PENDING"]


def _verdicts(pull: Node) -> list[Node]:
    return [review for review in _reviews(pull) if review["state"] != "COMMENTED"]


def _approved_commit(pull: Node) -> str | None:
    approvals = [each for each in _verdicts(pull) if each["commit"] and _people([each["author"]])]
    return approvals[-1]["commit"]["oid"] if approvals and _all_approve(pull) else None


def _all_approve(pull: Node) -> bool:
    return all(each["state"] == "APPROVED" for each in _verdicts(pull))


def _to_thread(node: Node) -> Thread:
    first, *replies = nodes(node["comments"])
    thumbs_up, thumbs_down = (_people(nodes(reactors_of(first, thumb))) for thumb in THUMBS)
    return Thread(
        path=node["path"],
        line=node["originalLine"] or node["line"],
        first_line=node["originalStartLine"] if node["startDiffSide"] == node["diffSide"] else None,
        on_removed_lines=node["diffSide"] == "LEFT",
        commit=(first["originalCommit"] or {}).get("oid"),
        opening=_to_comment(first),
        replies=[_to_comment(reply) for reply in replies if reply["state"] != "PENDING"],
        resolved=node["isResolved"],
        resolved_by=(node["resolvedBy"] or {}).get("login"),
        thumbs_up=thumbs_up,
        thumbs_down=thumbs_down,
    )


def _to_comment(node: Node) -> Comment:
    return Comment(
        author=_login(node),
        by_bot=node["author"] is not None and _is_bot(node["author"]),
        association=node["authorAssociation"],
        body=node["body"],
        created_at=datetime.fromisoformat(node["createdAt"]),
        url=node["url"],
    )


def _closed_at(pull: Node) -> datetime | None:
    return None if pull["state"] == "OPEN" else _time(pull.get("mergedAt") or pull["closedAt"])


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _login(node: Node) -> str | None:
    return (node["author"] or {}).get("login")


def _is_bot(actor: Node) -> bool:
    return bool(actor["__typename"] == "Bot" or actor.get("login", "").endswith("[bot]"))


def _people(actors: Iterable[Node | None]) -> list[str]:
    return sorted({actor["login"] for actor in actors if actor and "login" in actor and not _is_bot(actor)})
