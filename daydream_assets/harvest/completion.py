"""What harvest writes back to the archive: what it found that a run's own files lack."""

from collections.abc import Mapping

from daydream_assets.archive import Archive, Listing, MinedReview
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.accounts import keep_accounts
from daydream_assets.harvest.store import Look


def complete_archive(archive: Archive, listing: Listing, looks: Mapping[str, Look]) -> dict[str, str]:
    """Save pull request links, base commits and accounts. Returns why some runs could not be completed."""
    changes, errors = dict[str, dict[str, object]](), {}
    with archive.lock():
        archive.adopt(listing.unindexed)
        for session_id, look in looks.items():
            run = listing.runs[session_id]
            if look.pull and not run.pull:
                changes[session_id] = {"pr_repo": look.pull[0], "pr_number": look.pull[1]}
            try:
                if look.base_sha and not run.base_sha and not isinstance(run, MinedReview):
                    changes.setdefault(session_id, {})["base_sha"] = archive.folder(run).fill_base_sha(look.base_sha)
            except DaydreamError as error:
                errors[session_id] = f"its base commit cannot be saved: {error}"
        archive.update_runs(changes)
        keep_accounts(archive, {session_id: look.accounts for session_id, look in looks.items()})
    return errors
