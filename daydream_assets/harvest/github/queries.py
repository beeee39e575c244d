"""The GraphQL that harvest sends, and the lists in its answers that may have further pages."""

from collections.abc import Iterator
from operator import itemgetter

from daydream_assets.harvest.evidence import PullKey
from daydream_assets.harvest.github.lookups import Listing, Lookup, Node, literal, nodes

AUTHOR = "author { __typename login }"
PAGE = "pageInfo { hasNextPage endCursor }"
NEWEST_FIRST = "orderBy: {field: UPDATED_AT, direction: DESC}"
THUMBS = ("THUMBS_UP", "THUMBS_DOWN")


def listed(name: str, fields: str, first: int = 100, after: str | None = None, options: str = "") -> str:
    arguments = filter(None, [f"first: {first}", after and f"after: {literal(after)}", options])
    return f"{name}({', '.join(arguments)}) {{ {PAGE} nodes {{ {fields} }} }}"


# GitHub charges for the lists asked for, not those that exist: who reacted is asked later, and only where someone did.
COMMENT = f"id url body state createdAt authorAssociation {AUTHOR} originalCommit {{ oid }} reactions {{ totalCount }}"
THREAD = "id path line originalLine originalStartLine diffSide startDiffSide isResolved resolvedBy { login } " + listed(
    "comments", COMMENT, 20
)
REVIEW = f"state commit {{ oid }} {AUTHOR}"
PULL = (
    "id number url title state createdAt updatedAt closedAt mergedAt headRefName baseRefName headRefOid baseRefOid "
    f"mergeCommit {{ oid }} repository {{ nameWithOwner }} {AUTHOR} "
    f"{listed('reviews', REVIEW, 50)} {listed('reviewThreads', THREAD, 20)}"
)
COMMIT = "commit { oid }"
CANDIDATE = f"id number closedAt repository {{ nameWithOwner }} {listed('commits', COMMIT)}"
REPOSITORY = "nameWithOwner isPrivate licenseInfo { spdxId } parent { nameWithOwner }"


def repository(slug: str) -> Lookup:
    owner, name = slug.split("/")
    return Lookup((f"repository(owner: {literal(owner)}, name: {literal(name)})",), "Repository", REPOSITORY)


def pull(key: PullKey) -> Lookup:
    return Lookup((*repository(key[0]).path, f"pullRequest(number: {key[1]})"), "PullRequest", PULL)


def pulls_of_commit(slug: str, sha: str, after: str | None = None) -> Lookup:
    path = (*repository(slug).path, f"object(oid: {literal(sha)})")
    return Lookup(path, "Commit", listed("associatedPullRequests", CANDIDATE, 5, after))


def pulls_of_branch(slug: str, branch: str) -> Lookup:
    options = f"headRefName: {literal(branch)}, {NEWEST_FIRST}"
    return Lookup(repository(slug).path, "Repository", listed("pullRequests", CANDIDATE, 10, options=options))


def pull_page(slug: str, size: int, after: str | None) -> Lookup:
    fields = listed("pullRequests", "number state updatedAt closedAt", size, after, NEWEST_FIRST)
    return Lookup(repository(slug).path, "Repository", fields, weight=(size + 1) // 2, lasting=False)


def owned_repositories(owner: str, after: str | None = None) -> Lookup:
    fields = listed("repositories", "nameWithOwner", after=after, options="ownerAffiliations: OWNER")
    return Lookup((f"repositoryOwner(login: {literal(owner)})",), "RepositoryOwner", fields, lasting=False)


def reactions(comment: Node, after: str | None = None) -> Lookup:
    reactors = listed("reactors", "__typename ... on User { login }", after=after)
    return _by_id(comment, "PullRequestReviewComment", f"id reactionGroups {{ content {reactors} }}")


def pull_lists(_: object, pull: Node) -> Iterator[Listing]:
    yield _listing(pull, "PullRequest", "reviews", REVIEW)
    yield _listing(pull, "PullRequest", "reviewThreads", THREAD)


def comment_lists(_: object, pull: Node) -> Iterator[Listing]:
    return (_listing(thread, "PullRequestReviewThread", "comments", COMMENT) for thread in nodes(pull["reviewThreads"]))


def reactor_lists(_: object, comment: Node) -> Iterator[Listing]:
    def listing(thumb: str) -> Listing:
        return Listing(
            reactors_of(comment, thumb), lambda after: reactions(comment, after), lambda c: reactors_of(c, thumb)
        )

    return map(listing, THUMBS)


def candidate_lists(key: tuple[str, str], commit: Node) -> Iterator[Listing]:
    name = "associatedPullRequests"
    yield Listing(commit[name], lambda after: pulls_of_commit(*key, after), itemgetter(name))


def repository_lists(owner: str, node: Node) -> Iterator[Listing]:
    yield Listing(node["repositories"], lambda after: owned_repositories(owner, after), itemgetter("repositories"))


def commit_lists(_: object, node: Node) -> Iterator[Listing]:
    return (_listing(pull, "PullRequest", "commits", COMMIT) for pull in candidates(node))


def candidates(node: Node) -> list[Node]:
    return nodes(node.get("associatedPullRequests") or node.get("pullRequests"))


def opening(thread: Node) -> Node:
    return nodes(thread["comments"])[0]


def reactors_of(comment: Node, thumb: str) -> Node:
    groups = (group["reactors"] for group in comment.get("reactionGroups") or () if group["content"] == thumb)
    return next(groups, {"pageInfo": {"hasNextPage": False}})


def _by_id(node: Node, kind: str, fields: str) -> Lookup:
    return Lookup((f"node(id: {literal(node['id'])})",), kind, fields)


def _listing(node: Node, kind: str, name: str, fields: str) -> Listing:
    page = node[name] or {"pageInfo": {"hasNextPage": False}}
    return Listing(page, lambda after: _by_id(node, kind, listed(name, fields, after=after)), itemgetter(name))
