"""What harvest writes back to the archive: what it found that a run's own files lack."""

from collections.abc import Mapping

from daydream_assets.archive import Archive, Listing, MinedReview
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.remembered.accounts import keep_accounts
from daydream_assets.harvest.store import EvidenceSummary


def complete_archive(archive: Archive, listing: Listing, summaries: Mapping[str, EvidenceSummary]) -> dict[str, str]:
    """Save pull request links, base commits and accounts. Returns why some runs could not be completed."""
    changes, errors = dict[str, dict[str, object]](), {}
    with archive.lock():
        archive.adopt(listing.unindexed)
        for session_id, summary in summaries.items():
            run = listing.runs[session_id]
            if summary.pull and not run.pull:
                changes[session_id] = {"pr_repo": summary.pull[0], "pr_number": summary.pull[1]}
            try:
                if summary.base_sha and not run.base_sha and not isinstance(run, MinedReview):
                    changes.setdefault(session_id, {})["base_sha"] = archive.folder(run).fill_base_sha(summary.base_sha)
            except DaydreamError as error:
                errors[session_id] = f"its base commit cannot be saved: {error}"
        archive.update_runs(changes)
        keep_accounts(archive, {session_id: summary.accounts for session_id, summary in summaries.items()})
    return errors
