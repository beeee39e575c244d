"""A person's label, and which outcome stands at a given time."""

from enum import StrEnum


class PersonsOutcome(StrEnum):
    accepted = "accepted"
    contested = "contested"
    rejected = "rejected"
    unknown = "unknown"
