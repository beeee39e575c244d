"""When the review corpus is brought up to date."""

import dagster as dg

from daydream_assets.defs.reviews.assets.mining import mined
from daydream_assets.defs.reviews.assets.sessions import sync
from daydream_assets.defs.reviews.jobs import automatic_run, refresh


@dg.schedule(job_name=refresh.name, cron_schedule="0 */6 * * *")
def refresh_every_six_hours() -> dg.RunRequest:
    """Mines, and looks again at runs that are open, not visible, newly closed or without a pull request."""
    return automatic_run(None, [mined, sync], {}, {})
