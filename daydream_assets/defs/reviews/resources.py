"""The outside world. Each resource's defaults are in the section of the settings file that has its name."""

import dagster as dg

from daydream_assets.archive import Archive
from daydream_assets.defs.reviews.launch import T, launch_options, options_named, prefilled
from daydream_assets.defs.settings import load_settings
from daydream_assets.options import NO_JUDGE, CloneOptions, GitHubOptions, JudgeOptions

_settings = load_settings()
_judge = _settings.judge.judge or NO_JUDGE  # in words, since the Launchpad leaves out a null


def _options(resource: dg.ConfigurableResource[None], name: str, section: T) -> T:
    run = resource.get_resource_context().run  # a sensor has none
    return launch_options(section, resource, options_named(run, "resources", name))


class ArchiveResource(prefilled(_settings.archive, dg.ConfigurableResource)):  # type: ignore[misc]
    """Daydream's archive of runs, and our cache beside it."""

    def open(self, *, create: bool = False) -> Archive:
        return Archive(_options(self, "archive", load_settings().archive), create=create)


class GitHubResource(prefilled(_settings.github, dg.ConfigurableResource)):  # type: ignore[misc]
    """The GitHub server. The token comes from the environment or `gh auth token`, and is never part of the config."""

    def options(self) -> GitHubOptions:
        return _options(self, "github", load_settings().github)


class ClonesResource(prefilled(_settings.clones, dg.ConfigurableResource)):  # type: ignore[misc]
    """Blobless clones of the reviewed repositories."""

    def options(self) -> CloneOptions:
        return _options(self, "clones", load_settings().clones)


class JudgeResource(prefilled(_settings.judge, dg.ConfigurableResource, judge=_judge)):  # type: ignore[misc]
    """A model that reads the replies that the rules leave undecided. `judge: none` turns it off."""

    def options(self) -> JudgeOptions:
        return _options(self, "judge", load_settings().judge)
