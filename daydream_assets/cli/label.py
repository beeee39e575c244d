import json
from typing import TYPE_CHECKING

from daydream_assets.cli.common import BAD_USAGE, AsJson, Where
from daydream_assets.cli.explain import finding_lines
from daydream_assets.labeling import PersonsOutcome
from daydream_assets.options import ArchiveOptions
from daydreamd.common.terminal import say, show

if TYPE_CHECKING:
    from daydream_assets.archive import Archive

REACH = (
    "Your answer labels the whole session. It removes the training examples that it contradicts, but adds none:\n"
    "to make a finding an example, reply in its thread on GitHub, and harvest again."
)
QUESTION = "[a]ccepted, [c]ontested, [r]ejected, [u]nknown, [s]kip or [q]uit? "
ANSWERS = {spelling: word for word in (*PersonsOutcome, "skip", "quit") for spelling in (word, word[0])} | {"": "skip"}


def label(
    prefix: str | None = None,
    /,
    *,
    outcome: PersonsOutcome | None = None,
    review: bool = False,
    where: Where = None,
    as_json: AsJson = False,
) -> int:
    """Give a session a person's outcome, which wins over every automatic one, and say what that changes.

    Args:
        prefix: A session id, or the start of exactly one.
        outcome: accepted, contested, rejected or unknown. `unknown` is a decision too, unlike having no label.
        review: Go through the sessions that most need a person, with their evidence, in place of naming one.
    """
    from daydream_assets.archive import Archive

    if (prefix is None, outcome is None) != (review, review):
        say("Error: give a session prefix with --outcome, or --review alone.")
        return BAD_USAGE
    archive = Archive(where or ArchiveOptions())
    if prefix is not None and outcome:
        _label(archive, prefix, outcome, as_json=as_json)
    else:
        _review(archive)
    return 0


def _label(archive: "Archive", prefix: str, outcome: PersonsOutcome, *, as_json: bool = False) -> None:
    from daydream_assets.labeling.effects import effects
    from daydream_assets.labeling.person import record_label
    from daydream_assets.labeling.standing import standings

    run = archive.find(prefix)
    previous = standings(archive.observations([run.session_id]))[run.session_id].label
    record_label(archive, run, outcome)
    if as_json:
        print(json.dumps({"session_id": run.session_id, "outcome": outcome, "previous": previous}))
    else:
        show(f"{run.session_id}: {previous or 'no label'} -> {outcome}")
    for line in effects(run, standings(archive.observations([run.session_id]))[run.session_id]):
        say(line)


def _review(archive: "Archive") -> None:
    from daydream_assets.labeling.queue import cached_threads, review_queue

    queue = review_queue(archive)
    if queue:
        show(REACH)
    for position, queued in enumerate(queue, 1):
        threads = cached_threads(archive, queued.session_id, {each.url for each in queued.annotation.rubric.findings})
        show(f"\n{position} of {len(queue)}: {queued.session_id}, since {queued.why}")
        show("\n".join(finding_lines(queued.annotation, threads)) + "\n")
        if (answer := _ask()) == "quit":
            return
        if answer != "skip":
            _label(archive, queued.session_id, PersonsOutcome(answer))
    show("No other session needs a person.")


def _ask() -> str:
    try:
        while (typed := input(QUESTION).strip().lower()) not in ANSWERS:
            pass
    except EOFError:
        return "quit"
    return ANSWERS[typed]
