"""An experiment's `config.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from daydreamd.core.answers.duplicates import THRESHOLD
from daydreamd.core.options import CallOptions, Patterns, Strict, UserPath
from daydreamd.experiments.arms import describe_arms

SENTENCES = "sentences"
_PUBLIC_KINDS = ("synth", "arxiv")

# These end up in file names and in spreadsheets' cells.
Alias = Annotated[str, Field(pattern=r"^\w[^\s|]*$")]
ArmName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]


class CorpusConfig(Strict):
    kind: str
    """The adapter."""
    path: UserPath
    """Looked for beside the config, then in the working directory."""
    exclude: Patterns = Field([])
    anonymise: bool | None = None
    """Unset, only a public run on a synth or arxiv corpus is not anonymised."""


class ModelsConfig(Strict):
    cards: Alias
    """`sentences` takes the notes' own, and calls no model."""
    generator: Alias
    critic: Alias | Annotated[list[Alias], Field(min_length=1)]
    """Of several, the first decides and the rest are compared with it."""
    match: Alias | None = None
    """The judge of the gold match. Unset, the first critic."""

    @property
    def critics(self) -> list[str]:
        return [self.critic] if isinstance(self.critic, str) else list(dict.fromkeys(self.critic))

    @property
    def gists(self) -> str:
        return self.generator if self.cards == SENTENCES else self.cards

    @property
    def judge(self) -> str:
        return self.match or self.critics[0]


class BlindConfig(Strict):
    enabled: bool = False
    """Have `run-all` seal a blind pack."""


class StatsConfig(Strict):
    n_perm: int = Field(10_000, ge=1, le=1_000_000)
    """Shuffles in a permutation test."""
    match_votes: int = Field(1, ge=1, le=25)
    """Times that the judge reads each answer. A tie is no match."""
    filler_abstention_max: float | None = Field(None, ge=0, le=1)
    """The highest share of fillers that a single-note arm should answer about."""


class Experiment(CallOptions):
    """Arms to compare on one corpus."""

    corpus: CorpusConfig
    models: ModelsConfig
    arms: dict[ArmName, dict[str, Any] | None] = Field(min_length=1, json_schema_extra=describe_arms)
    """Each arm to run, with its options."""
    visibility: Literal["public", "private"] | None = None
    """Unset, public for a synth or arxiv corpus and private for any other."""
    slug: str = Field("run", pattern=r"^\w[\w-]{0,60}$")
    run_root: UserPath = Path("experiments/runs")
    """From the working directory."""
    seed: int = Field(0, ge=0, lt=2**31)
    embedder: str = "minilm"
    dupgate_threshold: float = Field(THRESHOLD, gt=0, le=1)
    prereg: Literal["v0.1"] = "v0.1"
    """The decision rule."""
    blind: BlindConfig = BlindConfig()
    stats: StatsConfig = StatsConfig()

    @property
    def audience(self) -> str:
        return self.visibility or ("public" if self.corpus.kind in _PUBLIC_KINDS else "private")

    @property
    def anonymised(self) -> bool:
        by_default = self.audience == "private" or self.corpus.kind not in _PUBLIC_KINDS
        return by_default if self.corpus.anonymise is None else self.corpus.anonymise
