"""A reviewer's score on the export. No job or schedule includes it, since it can cost money."""

from pathlib import Path
from textwrap import indent

import dagster as dg

from daydream_assets.defs.deployment.sites import at_site
from daydream_assets.defs.reviews.assets.exports import export
from daydream_assets.defs.reviews.assets.sessions import corpus_asset
from daydream_assets.defs.reviews.launch import prefilled, step_options
from daydream_assets.defs.settings import load_settings
from daydream_assets.options import NO_JUDGE, absolute

_section = load_settings().evaluate
# In words, since the Launchpad leaves out a null.
_backends = {"backend": _section.backend or NO_JUDGE, "judge": _section.judge or NO_JUDGE}


class EvaluationConfig(prefilled(_section, dg.Config, **_backends)):  # type: ignore[misc]
    pass


@corpus_asset(deps=[export])
def evaluation(context: dg.AssetExecutionContext, config: EvaluationConfig) -> dg.MaterializeResult[None]:
    """How many accepted findings a reviewer finds in the export. It does nothing without `backend` or `answers`."""
    from daydream_assets.evaluation import stage  # SciPy would slow the start of every run
    from daydream_assets.evaluation.wording import in_words

    options = step_options(context, load_settings().evaluate, config)
    if not (options.backend or options.answers):
        return dg.MaterializeResult(metadata={"skipped": "No reviewer is named: set `backend` or `answers`."})
    made = stage.evaluate(_latest_export(context.instance), options)
    shares = {name: round(figure.share, 3) for name, figure in made.figures.items() if figure.share is not None}
    summary = made.summary()
    shown = {
        "path": dg.MetadataValue.path(made.path),
        **{name: summary[name] for name in ("reviewer", "matcher", "split", "export_sha256", "scored", "cost_usd")},
        "not_scored": len(made.results.not_scored),
        **shares,
        "figures": dg.MetadataValue.md(indent(in_words(made), "    ")),
    }
    if made.results.too_few_scored:
        raise dg.Failure(f"Under half of the diffs were scored. {made.path} says why.", shown, allow_retries=False)
    return dg.MaterializeResult(metadata=shown)


def _latest_export(instance: dg.DagsterInstance) -> Path:
    """A launch may have written it elsewhere than the settings say."""
    event = instance.get_latest_materialization_event(at_site(export.key))
    made = event.asset_materialization if event else None
    return absolute(str(made.metadata["path"].value) if made else load_settings().export.out)
