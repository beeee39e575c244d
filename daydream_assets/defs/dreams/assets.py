"""Each asset is one stage of `daydreamd.core.night`, and hands the next the id of the run's folder.

The engine is imported when an asset runs, so that loading the definitions stays quick.
"""

from collections import Counter
from collections.abc import Sequence

import dagster as dg

from daydream_assets.defs.dreams.partitions import vault_of
from daydream_assets.defs.dreams.resources import Adapter, Backend, Night, dream_options
from daydreamd.backends import load_backend

Context = dg.AssetExecutionContext


def night_assets(nights: dg.MultiPartitionsDefinition) -> Sequence[dg.AssetsDefinition]:
    stage = dg.asset(partitions_def=nights, group_name="daydreamd")
    return [stage(function) for function in (notes, pairs, connections, morning)]


def notes(context: Context, adapter: Adapter, backend: Backend, night: Night) -> dg.Output[str]:
    """The vault's notes, less exclusions and secrets, frozen into a new run."""
    from daydreamd.adapters import load_notes
    from daydreamd.core.night import freeze_notes

    options = dream_options(vault_of(context), adapter=adapter, backend=backend, night=night)
    corpus = load_notes(options)
    run = freeze_notes(corpus, options)
    counts = {"notes": len(corpus), "excluded": len(corpus.skipped)}
    rules = {} if run.anonymised else {"excluded_by_rule": dict(Counter(rule for _, rule in corpus.skipped))}
    return dg.Output(run.id, metadata={**counts, **rules, "run": dg.MetadataValue.path(run.folder)})


def pairs(context: Context, notes: str, adapter: Adapter, backend: Backend, night: Night) -> dg.Output[str]:
    """The best pairs that no earlier night asked. Calls no model."""
    from daydreamd.core.answers.stage import estimate
    from daydreamd.core.night import pick_pairs
    from daydreamd.core.state.run import RunFolder

    options = dream_options(vault_of(context), adapter=adapter, backend=backend, night=night)
    provider = load_backend(options.backend)
    units = pick_pairs(RunFolder.of_night(notes), options, provider)
    cost = estimate(units, options, provider)
    return dg.Output(notes, metadata={"pairs": len(units), "estimated_cost_usd": cost, "sent_to": provider.destination})


def connections(context: Context, pairs: str, adapter: Adapter, backend: Backend, night: Night) -> dg.Output[str]:
    """The model's answers, after the quote check, the critic and the duplicate gate."""
    from daydreamd.core.night import find_connections
    from daydreamd.core.state.run import RunFolder

    options = dream_options(vault_of(context), adapter=adapter, backend=backend, night=night)
    find_connections(run := RunFolder.of_night(pairs), options, load_backend(options.backend))
    return dg.Output(
        pairs, metadata=run.metadata["counts"] | {key: run.metadata[key] for key in ("cost_usd", "models")}
    )


def morning(context: Context, connections: str, adapter: Adapter, backend: Backend, night: Night) -> dg.Output[str]:
    """The page to read. Its pairs now count as asked."""
    from daydreamd.core.night import failure, write_morning
    from daydreamd.core.state.run import RunFolder

    options = dream_options(vault_of(context), adapter=adapter, backend=backend, night=night)
    text = write_morning(run := RunFolder.of_night(connections), options)
    metadata = {"morning": dg.MetadataValue.md(text), "path": dg.MetadataValue.path(options.out)}
    if why := failure(run.outcomes()):
        raise dg.Failure(f"The morning was written, but the backend stopped early: {why}", metadata=metadata)
    return dg.Output(connections, metadata=metadata)
