"""The stages from units to judged answers, each a step of a night. Each gives its counts."""

import re
from collections import Counter
from functools import partial
from itertools import chain

from daydreamd.core.answers import stage as asking
from daydreamd.core.answers.duplicates import mark_duplicates, stated
from daydreamd.core.pairing.cards import Card
from daydreamd.core.records import Outcome, Unit
from daydreamd.core.state.run import Row
from daydreamd.core.state.snapshot import frozen_corpus
from daydreamd.eval.gold import bridge_of, frozen_gold
from daydreamd.eval.match import judge, match_prompts
from daydreamd.eval.results import Criticism, Repeat, by_unit
from daydreamd.experiments.workspace import Workspace

_VERDICTS = {"survivor": "keep", "killed": "kill"}


def generate(workspace: Workspace) -> Row:
    units, model = workspace.run.units(), workspace.setup.config.models.generator
    ask = partial(asking.generate, workspace.calls, model=model)
    made = workspace.ask_each(ask, units, {"generator": model}, {unit.prompt for unit in units})
    workspace.write("generations", made)
    workspace.run.record(backend=workspace.setup.config.backend)
    return {"n_units": len(units), **Counter("ok" if each.answer else each.status for each in made)}


def critic(workspace: Workspace) -> Row:
    first, *others = workspace.setup.config.models.critics
    models = {"critic": first} | {f"critic_{re.sub(r'[^A-Za-z0-9.]+', '-', model)}": model for model in others}
    made = by_unit(workspace.run, "generations", Outcome)
    units = [unit for unit in workspace.run.units() if made[unit.unit_id].status == "survivor"]

    def criticise(unit: Unit) -> dict[str, Criticism]:
        answered = made[unit.unit_id].model_copy(update={"usage": []})
        return {
            role: _criticism(asking.criticise(workspace.calls, unit, answered, model, role=role))
            for role, model in models.items()
        }

    rows = workspace.ask_each(
        criticise, units, models, {"critic" if unit.note_b else "critic_single" for unit in units}
    )
    for role in models:
        workspace.write(role, (row[role] for row in rows))
    return {"n_judged": len(rows), "n_keep": sum(row["critic"].verdict == "keep" for row in rows), "roles": [*models]}


def dupgate(workspace: Workspace) -> Row:
    """Each arm is a night of its own, so that none loses an answer to another that had it too."""
    run, threshold = workspace.run, workspace.setup.config.dupgate_threshold
    made, corpus, units = by_unit(run, "generations", Outcome), frozen_corpus(run), run.units()
    kept = {name: made[name] for name, row in by_unit(run, "critic", Criticism).items() if row.verdict == "keep"}
    claims = [card.claim for card in run.read("cards.jsonl", Card)]
    for arm in {unit.arm for unit in units}:
        own = [unit for unit in units if unit.arm == arm and unit.unit_id in kept]
        noted = chain(stated(corpus, own), [] if all(unit.shows_notes for unit in own) else claims)
        mark_duplicates([kept[unit.unit_id] for unit in own], noted, [], workspace.setup.embedder, threshold)
    workspace.write("dupgate", rows := list(map(_repeat, kept.values())))
    return {"n_checked": len(rows), "n_dup": sum(row.already_in_corpus for row in rows), "threshold": threshold}


def match_gold(workspace: Workspace) -> Row:
    """Killed answers are judged too, so that the tables can tell the generator's misses from the critic's."""
    gold, made, config = (
        frozen_gold(workspace.run),
        by_unit(workspace.run, "generations", Outcome),
        workspace.setup.config,
    )
    ballots = {
        unit.unit_id: match_prompts(gold.bridges[bridge], answer.proposal, config.stats.match_votes)
        for unit in workspace.run.units()
        if gold and (bridge := bridge_of(unit.label)) and (answer := made[unit.unit_id].answer)
    }
    model = config.models.judge
    rows = workspace.ask_each(
        lambda name: judge(workspace.calls, name, ballots[name], model),
        [*ballots],
        {"match_gold": model},
        ["match_gold"],
    )
    workspace.write("match_gold", rows)
    matches = [row.match for row in rows]
    return {"n_judged": len(rows), "n_match": matches.count(True), "n_unread": matches.count(None)}


def _criticism(outcome: Outcome) -> Criticism:
    return Criticism.model_validate(outcome.model_dump() | {"verdict": _VERDICTS.get(outcome.status, "error")})


def _repeat(outcome: Outcome) -> Repeat:
    is_repeat = outcome.status == "duplicate"
    return Repeat(unit_id=outcome.unit_id, already_in_corpus=is_repeat, reason=outcome.reason, nearest=outcome.detail)
