"""The only code that knows the archive's files: Daydream's runs and index, and our labels."""

from daydream_assets.archive.archive import Archive, Listing
from daydream_assets.archive.folder import RunFolder
from daydream_assets.archive.rows import MinedReview, Observation, Run

__all__ = ["Archive", "Listing", "MinedReview", "Observation", "Run", "RunFolder"]
