"""What the command line and the Launchpad may change about an experiment's config."""

from daydreamd.core.options import BackendOptions, Strict, UserPath


class EmbedderFlag(Strict):
    embedder: str | None = None
    """minilm, static, none (no download), or the folder of a model."""


class PlaceFlags(EmbedderFlag):
    corpus: UserPath | None = None
    """The corpus, in place of the config's. It must be of the config's kind."""
    run_root: UserPath | None = None
    """The folder that holds the runs."""
    slug: str | None = None
    """The end of the run folder's name."""
    seed: int | None = None
    """Seeds every draw and shuffle."""


class StageFlags(EmbedderFlag, BackendOptions):
    pass


class RunFlags(PlaceFlags, BackendOptions):
    pass
