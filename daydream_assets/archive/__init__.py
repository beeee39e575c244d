"""The only code that knows index.db and the files of a run's folder."""

from daydream_assets.archive.archive import Archive, Listing
from daydream_assets.archive.folder import RunFolder
from daydream_assets.archive.rows import Observation, Run

__all__ = ["Archive", "Listing", "Observation", "Run", "RunFolder"]
