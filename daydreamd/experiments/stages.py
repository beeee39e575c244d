"""The order of an experiment's stages. The command line and the Dagster assets both run them from here."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from daydreamd.common.errors import DaydreamError
from daydreamd.common.progress import Progress, unreported
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.state.run import Row, RunFolder
from daydreamd.core.state.snapshot import freeze, frozen_corpus, withdrawn
from daydreamd.eval.blind import seal
from daydreamd.eval.gold import Gold, freeze_gold
from daydreamd.eval.report import TABLES, write_report
from daydreamd.eval.results import Results
from daydreamd.experiments import answering, choosing
from daydreamd.experiments.setup import Setup
from daydreamd.experiments.workspace import Workspace


class Stage(NamedTuple):
    work: Callable[[Workspace], Row]
    after: tuple[str, ...]


STAGES = {
    "cards": Stage(choosing.cards, ("snapshot",)),
    "embed": Stage(choosing.embed, ("cards",)),
    "sample": Stage(choosing.sample, ("embed",)),
    "generate": Stage(answering.generate, ("sample",)),
    "critic": Stage(answering.critic, ("generate",)),
    "dupgate": Stage(answering.dupgate, ("critic",)),
    "match_gold": Stage(answering.match_gold, ("generate",)),
    "blind": Stage(lambda workspace: seal(Results(workspace.run)), ("generate",)),
    "stats": Stage(lambda workspace: report(workspace.run, workspace.setup), ("dupgate", "match_gold")),
}
SENDING_STAGES = ("cards", "sample", "generate", "critic", "match_gold")


def snapshot(setup: Setup, corpus: Corpus, gold: Gold | None) -> RunFolder:
    """A run is for publishing, so only the private part of an anonymised one says where its files were."""
    config = setup.config
    run = RunFolder.create_in(config.run_root / config.audience, config.slug, config.anonymised)
    freeze(run, Corpus((replace(doc, url=None) for doc in corpus), across_groups=corpus.across_groups))
    freeze_gold(run, gold)
    written = config.model_dump(mode="json", exclude={"run_root": True, "embedder": True, "corpus": {"path"}})
    run.record(config=written, kind=config.corpus.kind, visibility=config.audience, seed=config.seed)
    run.record(backend=config.backend, overrides=setup.overrides, cost_usd=0.0, unpriced_calls=0, stages={})
    if run.anonymised:
        run.record(source=str(setup.source()))
    _finish(run, "snapshot", {"counts": {"n_docs": len(corpus)}})
    return run


def run_stages(run: RunFolder, setup: Setup, names: Iterable[str] = STAGES, progress: Progress = unreported) -> None:
    """Those of these stages that the config asks for."""
    for name in names:
        if name != "blind" or setup.config.blind.enabled:
            run_stage(run, setup, name, progress)


def run_stage(run: RunFolder, setup: Setup, name: str, progress: Progress = unreported) -> Row:
    """Gives its counts. Running a stage again undoes those that were built on it, but never a blind pack."""
    done = _require_earlier(run, name)
    if name == "blind" and name in done:
        return dict(done[name]["counts"])
    _undo(run, name)
    run.record(overrides=setup.overrides)
    workspace = Workspace(name, run, setup, progress)
    counts = STAGES[name].work(workspace)
    frozen_corpus(run)  # fails if the frozen notes changed meanwhile
    _finish(run, name, workspace.facts | {"counts": counts})
    return counts


def require_still_sendable(run: RunFolder, setup: Setup, advice: str) -> None:
    """Leaving out only their units would bias every figure."""
    if notes := withdrawn(run, setup.load()[0]):
        raise DaydreamError(
            f"Since the run was frozen, {len(notes)} of its notes have been excluded or have lost text, so nothing "
            f"was sent. {advice}"
        )


def report(run: RunFolder, setup: Setup, out: Path | None = None) -> Row:
    _require_earlier(run, "stats")
    return write_report(run, setup.config.stats.n_perm, setup.config.stats.filler_abstention_max, out)


def _require_earlier(run: RunFolder, name: str) -> Row:
    if "stages" not in run.metadata:
        raise DaydreamError(f"{run.folder} is not an experiment's run. `daydreamd snapshot CONFIG` starts one.")
    done: Row = run.metadata["stages"]
    if missing := [earlier.replace("_", "-") for earlier in STAGES[name].after if earlier not in done]:
        raise DaydreamError(f"{run.folder} has not finished `{missing[0]}`. Run that stage first.")
    return done


def _undo(run: RunFolder, name: str) -> None:
    done, stale = run.metadata["stages"], {name}
    for later, stage in STAGES.items():
        if stale.intersection(stage.after):
            stale.add(later)
    if "blind" in stale and "blind" in done:
        raise DaydreamError(f"{run.folder} has a sealed blind pack, which `{name}` would undo. Start a new run.")
    run.record(stages={stage: facts for stage, facts in done.items() if stage not in stale})
    for folder in (run.folder, run.private) if "stats" in stale else ():
        shutil.rmtree(folder / TABLES, ignore_errors=True)


def _finish(run: RunFolder, name: str, facts: Row) -> None:
    finished = datetime.now(UTC).isoformat(timespec="seconds")
    run.record(stages=run.metadata["stages"] | {name: facts | {"finished": finished}})
