import warnings

import dagster as dg

with warnings.catch_warnings():
    warnings.simplefilter("ignore", dg.BetaWarning)  # of backfill policies, on every command
    from daydream_assets.defs import automation, checks, corpus, dreams, exports, sessions
    from daydream_assets.defs.resources import ArchiveResource, ClonesResource, GitHubResource, JudgeResource

defs = dg.Definitions.merge(
    dreams.defs,
    dg.Definitions(
        assets=[sessions.sync, *automation.STAGES, corpus.corpus, corpus.lineage, exports.export, exports.report],
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[automation.refresh, automation.sessions],
        sensors=[automation.new_runs_and_labels],
        schedules=[automation.refresh_every_six_hours],
        resources={
            "archive": ArchiveResource(),
            "github": GitHubResource(),
            "clones": ClonesResource(),
            "judge": JudgeResource(),
        },
        executor=dg.in_process_executor,  # a process for each step would cost more than most steps do
    ),
)
