"""What travels from stage to stage."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from daydreamd.redaction import redact
from daydreamd.storage import digest

Status = Literal["survivor", "killed", "duplicate", "none", "refused", "cut_off", "malformed", "error", "unasked"]
Line = Annotated[str, AfterValidator(lambda text: " ".join(redact(text).text.split())), Field(pattern=r"\S")]


class Unit(BaseModel):
    """One question for the generator: two documents, and the text of each to send."""

    unit_id: str
    arm: str
    note_a: str
    note_b: str
    text_a: str
    text_b: str
    score: float

    @property
    def texts(self) -> tuple[str, str]:
        """The same for the same question, whatever the notes are called and whichever comes first."""
        first, second = sorted([digest(self.text_a), digest(self.text_b)])
        return first, second


class Answer(BaseModel):
    connection: Line
    mechanism: Line
    testable_implication: Line
    quote_a: str = ""
    quote_b: str = ""


class Usage(BaseModel):
    role: str
    model_id: str
    input_tokens: int
    output_tokens: int
    cost_usd: float
    priced: bool


class Outcome(BaseModel):
    """What became of a unit."""

    unit_id: str
    status: Status
    reason: str = ""
    detail: str = ""
    answer: Answer | None = None
    usage: list[Usage] = []
