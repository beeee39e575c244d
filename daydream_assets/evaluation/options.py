"""The options of an evaluation. Each serves the command line, the Launchpad and the settings file."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from daydream_assets.corpus.options import SPLITS
from daydream_assets.options import Options, among, backend_or_none


class EvaluateOptions(Options):
    split: str = Field("test", description="The split to score: train, validation or test.")
    backend: str | None = Field(
        None, description="Send each diff to this model backend: claude-cli, anthropic, openai, openrouter or ollama."
    )
    model: str | None = Field(
        None, description="The model to score. Default: the backend's own. With --answers, it only names the reviewer."
    )
    answers: str | None = Field(None, description='Score this file instead: one {"id", "answer"} object a line.')
    judge: str | None = Field(
        None, description="Have a model of this backend match the findings. Default: match them on this machine."
    )
    judge_model: str | None = Field(None, description="The judge's model. Default: the backend's small one.")
    budget_usd: float = Field(5.0, ge=0, description="The most that the model and the judge may spend together.")
    unpriced_calls: int = Field(100, ge=1, description="The most calls to paid models that have no known price.")
    concurrency: int = Field(4, ge=1, le=64, description="How many calls to make at once.")
    against: str | None = Field(None, description="An earlier evaluation's results, to compare with by a paired test.")
    out: str | None = Field(
        None, description="The file for the results. Default: a new one in evaluations/, beside the export."
    )

    _none_in_words = field_validator("backend", "judge")(backend_or_none)

    @field_validator("split")
    @classmethod
    def _known_split(cls, split: str) -> str:
        return among([split], SPLITS)[0]

    @model_validator(mode="after")
    def _one_reviewer(self) -> Self:
        if self.backend and self.answers:
            raise ValueError("--backend and --answers conflict; give one of them")
        return self
