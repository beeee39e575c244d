"""The GraphQL that harvest sends, and the typed values that its answers become."""

from collections.abc import Iterator
from datetime import datetime
from operator import itemgetter

from daydream_assets.harvest.evidence import Candidate, Comment, PullKey, PullRequest, Repository, Thread, is_daydreams
from daydream_assets.harvest.github.lookups import Listing, Lookup, Node, literal, nodes
from daydream_assets.slugs import slug_key

AUTHOR = "author { __typename login }"
PAGE = "pageInfo { hasNextPage endCursor }"
THUMBS = ("THUMBS_UP", "THUMBS_DOWN")


def listed(name: str, fields: str, first: int = 100, after: str | None = None) -> str:
    return f"{name}(first: {first}{f', after: {literal(after)}' if after else ''}) {{ {PAGE} nodes {{ {fields} }} }}"


# GitHub charges for the lists asked for, not those that exist: who reacted is asked later, and only where someone did.
COMMENT = f"id url body state createdAt authorAssociation {AUTHOR} originalCommit {{ oid }} reactions {{ totalCount }}"
THREAD = f"id path line originalLine isResolved isOutdated {listed('comments', COMMENT, 20)}"
REVIEW = f"state {AUTHOR}"
PULL = (
    "id number url state createdAt closedAt mergedAt headRefOid baseRefOid mergeCommit { oid } "
    f"repository {{ nameWithOwner }} {AUTHOR} {listed('reviews', REVIEW, 50)} {listed('reviewThreads', THREAD, 20)}"
)
COMMIT = "commit { oid }"
CANDIDATE = f"id number repository {{ nameWithOwner }} {listed('commits', COMMIT)}"
REPOSITORY = "nameWithOwner isPrivate licenseInfo { spdxId } parent { nameWithOwner }"


def repository(slug: str) -> Lookup:
    owner, name = slug.split("/")
    return Lookup((f"repository(owner: {literal(owner)}, name: {literal(name)})",), "Repository", REPOSITORY)


def pull(key: PullKey) -> Lookup:
    return Lookup((*repository(key[0]).path, f"pullRequest(number: {key[1]})"), "PullRequest", PULL)


def pulls_of_commit(slug: str, sha: str, after: str | None = None) -> Lookup:
    path = (*repository(slug).path, f"object(oid: {literal(sha)})")
    return Lookup(path, "Commit", listed("associatedPullRequests", CANDIDATE, 5, after))


def reactions(comment: Node, after: str | None = None) -> Lookup:
    reactors = listed("reactors", "__typename ... on User { login }", after=after)
    return _by_id(comment, "PullRequestReviewComment", f"id reactionGroups {{ content {reactors} }}")


def pull_lists(_: object, pull: Node) -> Iterator[Listing]:
    yield _listing(pull, "PullRequest", "reviews", REVIEW)
    yield _listing(pull, "PullRequest", "reviewThreads", THREAD)


def comment_lists(_: object, pull: Node) -> Iterator[Listing]:
    return (_listing(thread, "PullRequestReviewThread", "comments", COMMENT) for thread in daydream_threads(pull))


def reactor_lists(_: object, comment: Node) -> Iterator[Listing]:
    def listing(thumb: str) -> Listing:
        return Listing(
            _reactors(comment, thumb), lambda after: reactions(comment, after), lambda c: _reactors(c, thumb)
        )

    return map(listing, THUMBS)


def candidate_lists(key: tuple[str, str], commit: Node) -> Iterator[Listing]:
    name = "associatedPullRequests"
    yield Listing(commit[name], lambda after: pulls_of_commit(*key, after), itemgetter(name))


def commit_lists(_: object, commit: Node) -> Iterator[Listing]:
    return (_listing(pull, "PullRequest", "commits", COMMIT) for pull in nodes(commit["associatedPullRequests"]))


def daydream_threads(pull: Node) -> list[Node]:
    threads = (thread for thread in nodes(pull["reviewThreads"]) if nodes(thread["comments"]))
    return [each for each in threads if is_daydreams(opening(each)["body"]) and opening(each)["state"] != "PENDING"]


def opening(thread: Node) -> Node:
    return nodes(thread["comments"])[0]


def to_repository(slug: str, node: Node) -> Repository:
    licence, parent = (node["licenseInfo"] or {}).get("spdxId"), (node["parent"] or {}).get("nameWithOwner")
    return Repository(slug, slug_key(node["nameWithOwner"]), licence, parent and slug_key(parent), node["isPrivate"])


def to_candidates(sha: str, commit: Node) -> list[Candidate]:
    return [
        Candidate(
            (slug_key(pull["repository"]["nameWithOwner"]), pull["number"]),
            any(each["commit"]["oid"] == sha for each in nodes(pull["commits"])),
        )
        for pull in nodes(commit["associatedPullRequests"])
    ]


def to_pull(node: Node) -> PullRequest:
    closed_at = node["mergedAt"] or node["closedAt"]
    reviews = (review for review in nodes(node["reviews"]) if review["state"] != "PENDING")
    return PullRequest(
        repository=slug_key(node["repository"]["nameWithOwner"]),
        number=node["number"],
        url=node["url"],
        state=node["state"].lower(),
        author=(node["author"] or {}).get("login"),
        created_at=datetime.fromisoformat(node["createdAt"]),
        closed_at=datetime.fromisoformat(closed_at) if closed_at and node["state"] != "OPEN" else None,
        head=node["headRefOid"],
        base=node["baseRefOid"],
        merge_commit=(node["mergeCommit"] or {}).get("oid"),
        reviewers=_people([review["author"] for review in reviews]),
        threads=[_to_thread(thread) for thread in daydream_threads(node)],
    )


def _to_thread(node: Node) -> Thread:
    first, *replies = nodes(node["comments"])
    thumbs_up, thumbs_down = (_people(nodes(_reactors(first, thumb))) for thumb in THUMBS)
    return Thread(
        path=node["path"],
        line=node["originalLine"] or node["line"],
        commit=(first["originalCommit"] or {}).get("oid"),
        opening=_to_comment(first),
        replies=[_to_comment(reply) for reply in replies if reply["state"] != "PENDING"],
        resolved=node["isResolved"],
        outdated=node["isOutdated"],
        thumbs_up=thumbs_up,
        thumbs_down=thumbs_down,
    )


def _to_comment(node: Node) -> Comment:
    author = node["author"]
    return Comment(
        author=author and author["login"],
        by_bot=author is not None and _is_bot(author),
        association=node["authorAssociation"],
        body=node["body"],
        created_at=datetime.fromisoformat(node["createdAt"]),
        url=node["url"],
    )


def _is_bot(actor: Node) -> bool:
    return bool(actor["__typename"] == "Bot" or actor.get("login", "").endswith("[bot]"))


def _people(actors: list[Node]) -> list[str]:
    return sorted({actor["login"] for actor in actors if actor and "login" in actor and not _is_bot(actor)})


def _reactors(comment: Node, thumb: str) -> Node:
    groups = (group["reactors"] for group in comment.get("reactionGroups") or () if group["content"] == thumb)
    return next(groups, {"pageInfo": {"hasNextPage": False}})


def _by_id(node: Node, kind: str, fields: str) -> Lookup:
    return Lookup((f"node(id: {literal(node['id'])})",), kind, fields)


def _listing(node: Node, kind: str, name: str, fields: str) -> Listing:
    page = node[name] or {"pageInfo": {"hasNextPage": False}}
    return Listing(page, lambda after: _by_id(node, kind, listed(name, fields, after=after)), itemgetter(name))
