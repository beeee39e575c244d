"""The outside world. A value left at its default comes from the settings file."""

import dagster as dg

from daydream_assets.archive import Archive
from daydream_assets.defs.settings import load_settings, overridden
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, JudgeOptions


class ArchiveResource(dg.ConfigurableResource[None], ArchiveOptions):
    """Daydream's archive of runs, and our cache beside it."""

    def open(self) -> Archive:
        return Archive(overridden(load_settings().archive, self))


class GitHubResource(dg.ConfigurableResource[None], GitHubOptions):
    """The GitHub server. The token is GH_TOKEN, GITHUB_TOKEN or `gh auth token`, and is never part of the config."""

    def options(self) -> GitHubOptions:
        return overridden(load_settings().github, self)


class ClonesResource(dg.ConfigurableResource[None], CloneOptions):
    """Blobless clones of the reviewed repositories."""

    def options(self) -> CloneOptions:
        return overridden(load_settings().clones, self)


class JudgeResource(dg.ConfigurableResource[None], JudgeOptions):
    """A model that reads the replies that the rules leave undecided. Off unless `judge` names a backend."""

    def options(self) -> JudgeOptions:
        return overridden(load_settings().judge, self)
