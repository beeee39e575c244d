"""Many small questions in one query, each answered, absent or failed on its own."""

import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from githubkit.graphql import GraphQLError
from msgspec import Struct

from daydream_assets.cache import CacheTable, short_hash
from daydream_assets.harvest.evidence import CouldNotLook
from daydream_assets.harvest.github.connection import Connection, TooHeavy
from daydream_assets.times import now

K = TypeVar("K", bound=Hashable)
Node = dict[str, Any]
Answer = Node | CouldNotLook | None  # None: it does not exist, or the token cannot see it
BATCH, SMALLEST_USUAL_BATCH = 50, 10
NOT_VISIBLE = ("NOT_FOUND", "FORBIDDEN")
ANSWERS_LAST = timedelta(days=1)


class Lookup(NamedTuple):
    """The fields of one object, reached through `path` from the root of the graph."""

    path: tuple[str, ...]
    kind: str
    fields: str
    weight: int = 1  # its share of a query's work, where one pull request with its threads is 1
    lasting: bool = True  # a sweep that goes on may use an answer from before it stopped


class Listing(NamedTuple):
    """A connection, with the way to its next page."""

    page: Node
    after: Callable[[str], Lookup]
    page_in: Callable[[Node], Node]


class SavedAnswer(Struct):
    asked_at: datetime
    node: Node | None


def literal(text: str) -> str:
    return json.dumps(text)


def nodes(page: Node | None) -> list[Node]:
    return [node for node in (page or {}).get("nodes") or () if node]


class Lookups:
    """Each answer is saved as it comes, so that a killed sweep does not ask for it again."""

    def __init__(self, connection: Connection, saved: CacheTable[SavedAnswer], server: str) -> None:
        self._connection, self._saved, self._server = connection, saved, server
        self._batch = BATCH

    def ask(self, lookups: Mapping[K, Lookup]) -> dict[K, Answer]:
        answers, unasked = dict[Lookup, Answer](), []
        keys = {lookup: short_hash(self._server, lookup) for lookup in lookups.values()}
        kept = self._saved.some(keys.values())
        for lookup, key in keys.items():
            saved = kept.get(key)
            if saved and timedelta() <= now() - saved.asked_at < ANSWERS_LAST:
                answers[lookup] = saved.node
            else:
                unasked.append(lookup)
        while unasked:
            loads = accumulate(each.weight for each in unasked[: self._batch])
            size = max(1, sum(load <= self._batch for load in loads))
            batch, unasked = unasked[:size], unasked[size:]
            answers |= self._ask_together(batch)
        return {key: answers[lookup] for key, lookup in lookups.items()}

    def complete(self, answers: dict[K, Answer], listings: Callable[[K, Node], Iterable[Listing]]) -> None:
        """Page the answers' lists to their ends, in place. An answer whose list cannot be finished fails."""
        pending = [
            (key, each) for key, node in answers.items() if isinstance(node, dict) for each in listings(key, node)
        ]
        while pending := [
            (key, listing)
            for key, listing in pending
            if listing.page["pageInfo"]["hasNextPage"] and isinstance(answers[key], dict)
        ]:
            pages = self.ask({n: each.after(each.page["pageInfo"]["endCursor"]) for n, (_, each) in enumerate(pending)})
            for (key, listing), answer in zip(pending, pages.values(), strict=True):
                if isinstance(answer, dict):
                    page = listing.page_in(answer)
                    listing.page.update(nodes=nodes(listing.page) + nodes(page), pageInfo=page["pageInfo"])
                else:
                    answers[key] = answer or CouldNotLook("part of the pull request vanished while it was being read")

    def _ask_together(self, batch: Sequence[Lookup]) -> dict[Lookup, Answer]:
        try:
            data, errors = self._connection.request(_query(batch), divisible=len(batch) > 1)
        except CouldNotLook as failure:
            if not isinstance(failure, TooHeavy) or len(batch) == 1:
                return dict.fromkeys(batch, failure)
            half = len(batch) // 2
            self._batch = max(SMALLEST_USUAL_BATCH, min(self._batch, half))
            return self._ask_together(batch[:half]) | self._ask_together(batch[half:])
        answers = {lookup: _answer(f"a{n}", lookup, data, errors) for n, lookup in enumerate(batch)}
        found = {lookup: answer for lookup, answer in answers.items() if not isinstance(answer, CouldNotLook)}
        self._saved.put(
            {short_hash(self._server, q): SavedAnswer(now(), node) for q, node in found.items() if q.lasting}
        )
        return answers


def _query(batch: Sequence[Lookup]) -> str:
    fragments = {shape: f"F{n}" for n, shape in enumerate(dict.fromkeys((each.kind, each.fields) for each in batch))}
    aliases = [
        f"a{n}: {' { '.join(each.path)} {{ ...{fragments[each.kind, each.fields]} {'}' * len(each.path)}"
        for n, each in enumerate(batch)
    ]
    definitions = [f"fragment {name} on {kind} {{ {fields} }}" for (kind, fields), name in fragments.items()]
    return "\n".join(["query {", *aliases, "}", *definitions])


def _answer(alias: str, lookup: Lookup, data: Node, errors: Sequence[GraphQLError]) -> Answer:
    for error in errors:
        # A null deeper than the object itself is a hole in the answer, not an absent object.
        if error.path and error.path[0] == alias and (error.type not in NOT_VISIBLE or error.path[len(lookup.path) :]):
            return CouldNotLook(f"GitHub could not answer: {error.message}")
    node: Node | None = data.get(alias)
    for step in lookup.path[1:]:
        node = node and node[step.partition("(")[0]]
    return node or None
