"""What a person's label does to a session's place in the corpus and in exports, and how to get more."""

from collections import Counter
from collections.abc import Iterator

from daydream_assets.annotation.values import Annotation
from daydream_assets.archive import MinedReview, Run
from daydream_assets.labeling.examples import kind_of
from daydream_assets.labeling.standing import Standing

REPLIES: dict[str | None, str] = {"accepted": "Agreed", "rejected": "False positive"}


def effects(run: Run, standing: Standing) -> Iterator[str]:
    if not isinstance(run, MinedReview):
        yield _on_builds(standing)
    if standing.outcome and standing.pull_request_label and (annotation := Annotation.from_row(standing.outcome)):
        yield from _on_exports(run.session_id, annotation, standing.label)


def _on_builds(standing: Standing) -> str:
    if standing.label != "accepted":
        return "It is out of the default corpus, which has only accepted runs."
    if standing.pull_request_label == "accepted":
        return "Its pull request agrees, so it is in the default corpus unless another filter drops it."
    return (
        "It stays out of the default corpus, which needs its pull request to show `accepted` too. "
        "`build --include-all-labels` writes it, with your label as its `outcome_label`."
    )


def _on_exports(session_id: str, annotation: Annotation, label: str | None) -> Iterator[str]:
    posted = [each for each in annotation.rubric.findings if each.evidence != "not_posted"]
    kinds = Counter(kind_of(each, label) for each in posted)
    yield f"Its findings as examples: {kinds['positive']} positive, {kinds['negative']} negative, {kinds[None]} unused."
    if kinds[None] and label in REPLIES:
        yield (
            f'Your label can remove examples, but adds none. To add one, reply "{REPLIES[label]}" in its thread, '
            f"and run `daydream corpus harvest --refresh --session {session_id[:8]}`. The unused ones:"
        )
        yield from (f"  {each.comment_url or each.url}" for each in posted if not kind_of(each, label))
