"""The part of GitHub's graph that harvest reads, over a world's recorded repositories."""

from functools import lru_cache

import graphql

from daydream_assets.harvest.github.recording import last_update

CONNECTIONS = (
    "Repository",
    "PullRequest",
    "PullRequestCommit",
    "Review",
    "PullRequestReviewThread",
    "PullRequestReviewComment",
    "Reactor",
)
PAGED = "(first: Int, after: String)"
SCHEMA = graphql.build_schema(
    f"""
    type Query {{
      repository(owner: String!, name: String!): Repository, repositoryOwner(login: String!): RepositoryOwner
      node(id: ID!): Node
    }}
    enum Word {{ UPDATED_AT DESC OWNER }}
    input Order {{ field: Word!, direction: Word! }}
    type RepositoryOwner {{ repositories(first: Int, after: String, ownerAffiliations: [Word]): RepositoryConnection! }}
    interface Node {{ id: ID! }}
    interface Actor {{ login: String! }}
    interface GitObject {{ oid: String! }}
    union Reactor = User | Bot
    type User implements Actor {{ login: String! }}
    type Bot implements Actor {{ login: String! }}
    type PageInfo {{ hasNextPage: Boolean!, endCursor: String }}
    type License {{ spdxId: String }}
    type Repository {{
      nameWithOwner: String!, isPrivate: Boolean!, licenseInfo: License, parent: Repository
      pullRequest(number: Int!): PullRequest, object(oid: String): GitObject
      pullRequests(first: Int, after: String, headRefName: String, orderBy: Order!): PullRequestConnection!
    }}
    type Commit implements GitObject {{ oid: String!, associatedPullRequests{PAGED}: PullRequestConnection }}
    type PullRequestCommit {{ commit: Commit! }}
    type Review {{ state: String!, author: Actor, commit: Commit }}
    type PullRequest implements Node {{
      id: ID!, number: Int!, url: String!, state: String!, createdAt: String!, closedAt: String, mergedAt: String
      title: String!, updatedAt: String!, headRefName: String, baseRefName: String
      headRefOid: String!, baseRefOid: String!, mergeCommit: Commit, repository: Repository!, author: Actor
      commits{PAGED}: PullRequestCommitConnection!, reviews{PAGED}: ReviewConnection
      reviewThreads{PAGED}: PullRequestReviewThreadConnection!
    }}
    type PullRequestReviewThread implements Node {{
      id: ID!, path: String!, line: Int, originalLine: Int, isResolved: Boolean!, resolvedBy: User
      originalStartLine: Int, diffSide: String!, startDiffSide: String
      comments{PAGED}: PullRequestReviewCommentConnection!
    }}
    type PullRequestReviewComment implements Node {{
      id: ID!, url: String!, body: String!, state: String!, createdAt: String!, authorAssociation: String!
      author: Actor, originalCommit: Commit, reactions: ReactorConnection!, reactionGroups: [ReactionGroup!]
    }}
    type ReactionGroup {{ content: String!, reactors{PAGED}: ReactorConnection! }}
    """
    + "".join(f"type {c}Connection {{ pageInfo: PageInfo!, totalCount: Int!, nodes: [{c}] }}" for c in CONNECTIONS)
)
DRAFT = "(unsent draft)"  # a comment with this in its body is served as pending


class NotFound(Exception):
    pass


@lru_cache(maxsize=8)
def _document(query):
    document = graphql.parse(query)
    return document, graphql.validate(SCHEMA, document)


def paged(items, make):
    def page(_, first, after=None, **options):
        assert 1 <= first <= 100
        start = int(after or 0)
        info = {"hasNextPage": start + first < len(items), "endCursor": str(start + first)}
        return {"pageInfo": info, "nodes": [make(item) for item in items[start : start + first]]}

    return page


def actor(login, bot=False):
    return login and {
        "__typename": "Bot" if bot or login.endswith("[bot]") else "User",
        "login": login.removesuffix("[bot]"),
    }


def stamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def reviews(pull):
    """As on GitHub, each reply comes in a review of its own."""
    approved = pull.approved_commit and {"oid": pull.approved_commit}
    approvals = [{"state": "APPROVED", "author": actor(login), "commit": approved} for login in pull.reviewers]
    replies = (reply for thread in pull.threads for reply in thread.replies if DRAFT not in reply.body)
    return approvals + [{"state": "COMMENTED", "author": actor(each.author, each.by_bot)} for each in replies]


class Graph:
    def __init__(self, repositories):
        self.repositories = repositories
        self.pulls_read = []

    def answer(self, query):
        document, errors = _document(query)
        if errors:
            return {"errors": [error.formatted for error in errors]}
        root = {"repository": lambda _, owner, name: self.repository(f"{owner}/{name}"), "node": self.node}
        root["repositoryOwner"] = self.owner
        result = graphql.execute_sync(SCHEMA, document, root)
        kinds = ({"type": "NOT_FOUND"} if isinstance(e.original_error, NotFound) else {} for e in result.errors or ())
        errors = [error.formatted | kind for error, kind in zip(result.errors or (), kinds, strict=True)]
        return {"data": result.data} | ({"errors": errors} if errors else {})

    def repository(self, slug):
        if not (recorded := self.repositories.get(slug.lower())):
            raise NotFound(f"Could not resolve to a Repository with the name '{slug}'.")
        facts = recorded.facts
        return {
            "nameWithOwner": facts.name,
            "isPrivate": facts.private,
            "licenseInfo": facts.licence and {"spdxId": facts.licence},
            "parent": facts.parent and {"nameWithOwner": facts.parent},
            "pullRequest": lambda _, number: self.pull(slug.lower(), number, first_page=True),
            "object": lambda _, oid: self.commit(slug.lower(), oid),
            "pullRequests": lambda info, **options: self.listed(slug.lower(), options.get("headRefName"))(
                info, **options
            ),
        }

    def owner(self, _, login):
        slugs = [slug for slug, recorded in self.repositories.items() if recorded and slug.startswith(f"{login}/")]
        return {"repositories": paged(slugs, self.repository)} if slugs else None

    def listed(self, slug, branch):
        recorded = self.repositories[slug]
        numbers = [each.number for each in recorded.listed() if branch in (None, recorded.pulls[each.number].branch)]
        return paged(numbers, lambda n: self.pull(slug, n))

    def node(self, _, id):
        slug, *place = id.split(":")
        return (self.pull, self.thread, self.comment)[len(place) - 1](slug, *map(int, place))

    def commit(self, slug, oid):
        recorded = self.repositories[slug]
        numbers = [n for n, pull in recorded.pulls.items() if oid == pull.merge_commit or oid in recorded.commits[n]]
        numbers = [n for n in numbers if recorded.pulls[n].state != "closed"]  # as on GitHub
        return {"__typename": "Commit", "associatedPullRequests": paged(numbers, lambda n: self.pull(slug, n))}

    def pull(self, slug, number, first_page=False):
        if not (pull := self.repositories[slug].pulls.get(number)):
            raise NotFound(f"Could not resolve to a PullRequest with the number of {number}.")
        self.pulls_read += [(slug, number)] * first_page
        return {
            "__typename": "PullRequest",
            "id": f"{slug}:{number}",
            "number": number,
            "url": pull.url,
            "state": pull.state.upper(),
            "createdAt": stamp(pull.created_at),
            "closedAt": stamp(pull.closed_at),
            "mergedAt": stamp(pull.closed_at) if pull.state == "merged" else None,
            "updatedAt": stamp(last_update(pull)),
            "title": pull.title,
            "headRefName": pull.branch,
            "baseRefName": pull.base_branch,
            "headRefOid": pull.head,
            "baseRefOid": pull.base,
            "mergeCommit": pull.merge_commit and {"oid": pull.merge_commit},
            "repository": {"nameWithOwner": self.repositories[slug].facts.name},
            "author": actor(pull.author),
            "commits": paged(self.repositories[slug].commits[number], lambda oid: {"commit": {"oid": oid}}),
            "reviews": paged(reviews(pull), dict),
            "reviewThreads": paged(range(len(pull.threads)), lambda n: self.thread(slug, number, n)),
        }

    def thread(self, slug, number, position):
        thread = self.repositories[slug].pulls[number].threads[position]
        return {
            "__typename": "PullRequestReviewThread",
            "id": f"{slug}:{number}:{position}",
            "path": thread.path,
            "line": None,  # as for an outdated thread
            "originalStartLine": thread.first_line,
            "diffSide": "LEFT" if thread.on_removed_lines else "RIGHT",
            "startDiffSide": thread.first_line and "RIGHT",
            "originalLine": thread.line,
            "isResolved": thread.resolved,
            "resolvedBy": thread.resolved_by and {"login": thread.resolved_by},
            "comments": paged(range(1 + len(thread.replies)), lambda n: self.comment(slug, number, position, n)),
        }

    def comment(self, slug, number, position, rank):
        thread = self.repositories[slug].pulls[number].threads[position]
        comment = [thread.opening, *thread.replies][rank]
        thumbs = {} if rank else {"THUMBS_UP": thread.thumbs_up, "THUMBS_DOWN": thread.thumbs_down}
        return {
            "__typename": "PullRequestReviewComment",
            "id": f"{slug}:{number}:{position}:{rank}",
            "url": comment.url,
            "body": comment.body,
            "state": "PENDING" if DRAFT in comment.body else "SUBMITTED",
            "createdAt": stamp(comment.created_at),
            "authorAssociation": comment.association,
            "author": actor(comment.author, comment.by_bot),
            "originalCommit": thread.commit and {"oid": thread.commit},
            "reactions": {"totalCount": sum(map(len, thumbs.values()))},
            "reactionGroups": [{"content": thumb, "reactors": paged(who, actor)} for thumb, who in thumbs.items()],
        }
