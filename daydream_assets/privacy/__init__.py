"""What is taken out of every text that leaves the archive: secrets, e-mail addresses and people's logins."""

from daydream_assets.privacy.logins import MENTION, Logins, without_logins
from daydream_assets.privacy.scrubber import Scrubber, unclean_texts

__all__ = ["MENTION", "Logins", "Scrubber", "unclean_texts", "without_logins"]
