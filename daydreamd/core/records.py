"""What travels from stage to stage."""

from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, Field

from daydreamd.common.redaction import redact_code
from daydreamd.common.storage import digest

Status = Literal["survivor", "killed", "duplicate", "none", "refused", "cut_off", "malformed", "error", "unasked"]
Band = Literal["Q1", "Q2-3", "Q4", "top5"]
BANDS: tuple[Band, ...] = get_args(Band)
BOXES = {"KEEP": "worth acting on", "KNOWN": "not new to me", "NO": "not worth my time"}
SinglePrompt = Literal["generate_single", "generate_single_strict"]
Line = Annotated[str, AfterValidator(lambda text: " ".join(redact_code(text).text.split())), Field(pattern=r"\S")]


class Question(BaseModel):
    """What the generator is shown of two documents, or of one. The fields after `score` are the experiments'."""

    note_a: str
    note_b: str = ""
    text_a: str
    text_b: str = ""
    headings: tuple[str, str] = ("", "")  # the title and frontmatter that each text starts with
    prompt: Literal["dream", "generate", "generate_pair"] | SinglePrompt = "dream"
    reason: str | None = None  # why the pair was chosen
    score: float = 0
    card_a: str | None = None
    card_b: str | None = None
    band: str | None = None
    distance: float | None = None
    label: str | None = None

    @property
    def is_dream(self) -> bool:
        """A night's question. The experiments' prompts are pre-registered, and stay as they are."""
        return self.prompt == "dream"

    @property
    def shows_notes(self) -> bool:
        """The other prompts show claims, which leave nothing to quote."""
        return self.prompt in ("dream", "generate")

    @property
    def texts(self) -> tuple[str, str]:
        """The same for the same question, whatever the notes are called and whichever comes first."""
        first, second = sorted(map(digest, map(str.removeprefix, (self.text_a, self.text_b), self.headings)))
        return first, second


class Unit(Question):
    unit_id: str
    arm: str


class Answer(BaseModel):
    connection: Line
    mechanism: Line
    testable_implication: Line
    quote_a: str = ""
    quote_b: str = ""

    @property
    def proposal(self) -> str:
        return f"Connection: {self.connection}\nMechanism: {self.mechanism}\nCheck: {self.testable_implication}"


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

    @property
    def settled(self) -> bool:
        """A model replied, so asking again would change nothing."""
        return self.status not in ("error", "unasked")


class FrozenNote(BaseModel):
    """A note as it was when a night froze it."""

    id: str
    name: str
    path: str | None
    url: str | None
    text_sha256: str
    title: str | None = None
    source: str | None = None  # in a night with several, the name of any but the first


class Marks(NamedTuple):
    """What the owner has put on a dream."""

    ticks: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()


class Verdict(NamedTuple):
    """The boxes that the owner ticked on an earlier dream, as the critic and the scout are told them."""

    ticks: tuple[str, ...]
    connection: str
