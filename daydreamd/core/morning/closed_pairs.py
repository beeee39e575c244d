"""Which of a morning's pairs are closed to later nights, and to which models."""

from collections.abc import Iterator

from daydreamd.backends.faults import blames_prompt
from daydreamd.common.storage import digest
from daydreamd.core.calls import widespread_failure
from daydreamd.core.morning.page import Morning
from daydreamd.core.state.ledger import EVERY_MODEL, Ledger
from daydreamd.core.state.reopening import rejected_once_by


def closed_pairs(morning: Morning, ledger: Ledger) -> Iterator[tuple[str, str, str]]:
    """Both the texts sent and the whole notes, each with the model that the pair is closed to."""
    model = morning.metadata["generator"]
    warning = rejected_once_by(model)
    warned = ledger.asked(warning)
    provider_failed = widespread_failure(morning.outcomes)
    for outcome in morning.outcomes:
        unit = morning.units[outcome.unit_id]
        if outcome.status == "unasked" or outcome.reason == "outage":
            continue
        if outcome.status == "error" and provider_failed and not blames_prompt(outcome.detail):
            continue
        if outcome.status == "error":  # pairs that always fail would pile up at the top of the ranking
            closed_to = model if unit.texts in warned else warning
        else:
            closed_to = model if outcome.status in ("cut_off", "malformed") else EVERY_MODEL
        yield *unit.texts, closed_to
        yield digest(morning.docs[unit.note_a].text), digest(morning.docs[unit.note_b].text), closed_to
