"""Each asset is one stage of `daydreamd.core.night`, and all of a partition's work on one run folder.

The engine is imported when an asset runs, so that loading the definitions stays quick.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from daydream_assets.defs.dreams.launches import Metadata, in_plain_words
from daydream_assets.defs.dreams.resources import Adapter, Backend, Night, given
from daydream_assets.defs.dreams.tonight import NightIsOver, Tonight, begin, go_on
from daydreamd.backends import Provider, load_backend
from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import read_text

Stage = Callable[[Tonight], Metadata]


def notes(tonight: Tonight) -> Metadata:
    """The vault's notes, less exclusions and secrets, frozen for the night."""
    skipped = tonight.corpus.skipped
    counts = {"notes": len(tonight.corpus), "excluded": len(skipped)}
    if tonight.anonymous:
        return counts
    listed = _table([{"note": name, "rule": rule} for name, rule in skipped], "note", "rule")
    notices = {"notices": list(tonight.corpus.notices(every_name=True))}
    return counts | notices | {"excluded_by_rule": dict(Counter(rule for _, rule in skipped)), "excluded_notes": listed}


def pairs(tonight: Tonight) -> Metadata:
    """The best pairs known so far that no earlier night asked, and what scouting would send. Calls no model."""
    from daydreamd.core.night import forecast, pick_pairs

    provider = load_backend(tonight.options.backend)
    pick_pairs(tonight.run, tonight.options, provider)
    to_send = forecast(tonight.corpus, tonight.options, provider)
    return _chosen_pairs(tonight, provider) | (to_send._asdict() if to_send else {})


def scouting(tonight: Tonight) -> Metadata:
    """The pairs to ask, once a model has read the notes' gists. Each note that has no gist yet is sent for one."""
    from daydreamd.core.night import scout

    scout(tonight.run, tonight.options, provider := load_backend(tonight.options.backend))
    facts = tonight.run.metadata
    return _chosen_pairs(tonight, provider) | dict(facts.get("scouting", {}), cost_usd=facts.get("cost_usd", 0.0))


def connections(tonight: Tonight) -> Metadata:
    """The model's answers, after the quote check, the critic and the duplicate gate."""
    from daydreamd.core.night import failure, find_connections, write_morning

    run, options = tonight.run, tonight.options
    if why := failure(find_connections(run, options, load_backend(options.backend))):
        written = write_morning(run, options)
        raise DaydreamError(f"{why}\nThe answers so far are in {written}. Re-execute from failure to ask the rest.")
    facts = run.metadata
    return dict(facts["counts"]) | {key: facts[key] for key in ("cost_usd", "models")}


def morning(tonight: Tonight) -> Metadata:
    """The page to read. Its pairs now count as asked, and the dreams that were ticked KEEP become notes."""
    from daydreamd.core.night import keep_tonight, write_morning

    written = write_morning(tonight.run, tonight.options).absolute()
    kept = {"kept_notes": len(keep_tonight(tonight.run, tonight.options))}
    return {"morning": dg.MetadataValue.md(read_text(written)), "path": dg.MetadataValue.path(written)} | kept


STAGES: list[Stage] = [notes, pairs, scouting, connections, morning]


def night_assets(nights: dg.MultiPartitionsDefinition) -> Sequence[dg.AssetsDefinition]:
    return [_asset(stage, nights) for stage in STAGES]


def _asset(stage: Stage, nights: dg.MultiPartitionsDefinition) -> dg.AssetsDefinition:
    earlier = [each.__name__ for each in STAGES[: STAGES.index(stage)]]

    def materialize(context: dg.AssetExecutionContext, changes: Metadata) -> dg.MaterializeResult[None]:
        tonight = (go_on if earlier else begin)(context, changes)
        shared: Metadata = {"night": tonight.run.date, "run": dg.MetadataValue.path(tonight.run.folder)}
        return dg.MaterializeResult(metadata=stage(tonight) | shared)

    @dg.asset(
        name=stage.__name__,
        description=stage.__doc__,
        deps=earlier[-2:] if stage is connections else earlier[-1:],  # in order, even if `scouting` is left out
        partitions_def=nights,
        group_name="daydreamd",
        output_required=False,
    )
    def asset(
        context: dg.AssetExecutionContext, adapter: Adapter, backend: Backend, night: Night
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetObservation]:
        changes = given(adapter=adapter, backend=backend, night=night)
        try:
            yield in_plain_words(lambda: materialize(context, changes))
        except NightIsOver as why:  # not materialized, so the asset's page goes on showing the newest night
            context.log.warning(str(why))
            skipped = {"skipped": str(why)}
            yield dg.AssetObservation(context.asset_key, partition=context.partition_key, metadata=skipped)

    return asset


def _chosen_pairs(tonight: Tonight, provider: Provider) -> Metadata:
    from daydreamd.core.answers.stage import estimate
    from daydreamd.core.night import pair_rows
    from daydreamd.core.state.snapshot import frozen_sources

    rows = pair_rows(units := tonight.run.units(), frozen_sources(tonight.run).values())
    cost = estimate(units, tonight.options, provider)
    counts = {"pairs": len(units), "estimated_cost_usd": cost, "sent_to": provider.destination}
    listed = _table(rows, "rank", "score", "note_a", "note_b", "pairing", "why")
    return counts if tonight.anonymous else counts | {"chosen_pairs": listed}


def _table(rows: Sequence[Metadata], *columns: str) -> dg.TableMetadataValue:
    schema = dg.TableSchema([dg.TableColumn(name) for name in columns])
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)
