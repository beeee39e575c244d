import warnings

import dagster as dg

with warnings.catch_warnings():
    warnings.simplefilter("ignore", dg.BetaWarning)  # of backfill policies, on every command
    from daydream_assets.defs import dreams
    from daydream_assets.defs.deployment import sites
    from daydream_assets.defs.reviews import jobs, schedules, sensor
    from daydream_assets.defs.reviews.assets import checks, corpus, evaluation, exports, mining, sessions
    from daydream_assets.defs.reviews.resources import ArchiveResource, ClonesResource, GitHubResource, JudgeResource


def _review_corpus() -> dg.Definitions:
    return dg.Definitions(
        assets=[
            mining.mined,
            sessions.sync,
            *jobs.STAGES,
            corpus.corpus,
            corpus.lineage,
            exports.export,
            evaluation.evaluation,
            exports.report,
        ],
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[jobs.refresh, jobs.sessions],
        sensors=[sensor.new_runs_and_labels],
        schedules=[schedules.refresh_every_six_hours],
        resources={
            "archive": ArchiveResource(),
            "github": GitHubResource(),
            "clones": ClonesResource(),
            "judge": JudgeResource(),
        },
    )


defs = sites.placed(dg.Definitions.merge(_review_corpus(), dreams.defs))
