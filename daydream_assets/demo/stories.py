"""What commonly becomes of a review, each with the label that it deserves."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from daydream_assets.demo.other_reviewers import review_by_others, review_held_out
from daydream_assets.demo.review import MAINTAINER, SampleReview
from daydream_assets.demo.world import World


class Story(NamedTuple):
    label: str | None
    weight: int
    play: Callable[[SampleReview], object]


def answered(review: SampleReview, *agrees: bool, linked: bool = True) -> SampleReview:
    review.open_pull(linked=linked).post(*range(len(agrees)))
    for n, (flaw, agree) in enumerate(zip(review.scene.findings, agrees, strict=False)):
        review.reply(n, flaw.agree if agree else flaw.dispute)
    return review.fix(*(n for n, agree in enumerate(agrees) if agree)) if any(agrees) else review


def _thumbed_down(review: SampleReview) -> None:
    review.open_pull().post(0).merge().threads[0].thumbs_down.append(MAINTAINER)


STORIES = {
    "agreed": Story("accepted", 35, lambda review: answered(review, True, True).merge()),
    "fixed silently": Story("accepted", 10, lambda review: review.open_pull().post(0, 1).fix(0, 1).merge()),
    "mixed": Story("contested", 12, lambda review: answered(review, True, False).merge()),
    "disputed": Story("rejected", 6, lambda review: answered(review, False, False).merge()),
    "ignored": Story("contested", 12, lambda review: review.open_pull().post(0, 1).merge()),
    "thumbs down": Story("rejected", 2, _thumbed_down),
    "closed": Story("rejected", 5, lambda review: review.open_pull().post(0).close()),
    "open": Story(None, 4, lambda review: review.open_pull().post(0, 1)),
    "reviewed before its pull request": Story("accepted", 4, lambda r: answered(r, True, linked=False).merge()),
    "nothing posted": Story(None, 4, lambda review: review.open_pull().merge()),
    "fixed on its branch": Story("accepted", 4, lambda review: review.fix(0, 1)),
    "left out on its branch": Story("rejected", 2, lambda review: review.push({"NOTES.md": "Ready to ship.\n"})),
}


def populate(world: World, slugs: Sequence[str], runs: int, seed: int, **details: Any) -> dict[str, str | None]:
    """Each story once, then at random. Returns the right label for each session."""
    chance, stories = random.Random(seed), list(STORIES.values())
    plot = stories + chance.choices(stories, [story.weight for story in stories], k=runs)
    labels = {}
    for story in plot[:runs]:
        odds = [8, 2, 1] if story.label == "accepted" else [4, 3, 2]
        verdicts = chance.choices(["consistent", "uncertain", "contradicts"], odds, k=2)
        review = world.review(chance.choice(slugs), verdicts=verdicts, grounding=chance.choice([0.5, 1, 1]), **details)
        story.play(review)
        labels[review.session_id] = story.label
    return labels


def demo_world(world: World) -> None:
    populate(world, ["acme/shop", "acme/warehouse"], runs=28, seed=1)
    # Two accepted reviews that must not reach the corpus.
    world.repository("acme/editor", "GPL-3.0")
    world.repository("acme/grafana", "AGPL-3.0", parent="grafana/grafana")
    for slug in ("acme/editor", "acme/grafana"):
        answered(world.review(slug), True, True).merge()
    review_by_others(world, ["acme/shop", "acme/warehouse"], pulls=18, seed=1)
    review_held_out(world)
    world.save()
