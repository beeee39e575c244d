"""A person's label, and which outcome stands at a given time."""

from typing import Literal

PersonsOutcome = Literal["accepted", "contested", "rejected", "unknown"]
