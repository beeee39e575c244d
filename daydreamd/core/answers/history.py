"""The owner's verdicts that a model may be shown."""

from collections.abc import Iterable, Mapping

from daydreamd.common.storage import digest
from daydreamd.core.answers.quotes import quotes_hold
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.records import Unit
from daydreamd.core.state.dreams import Finding, RecordedDream
from daydreamd.core.state.ledger import Verdict


def sendable_verdicts(dreams: Iterable[RecordedDream], corpus: Corpus) -> list[Verdict]:
    """A dream repeats its notes, so it is sent only while they can be. Nothing that the owner typed is in it."""
    by_id, by_text = {doc.id: doc for doc in corpus}, {digest(doc.text): doc for doc in corpus}
    return [
        Verdict(dream.marks.ticks, dream.connection)
        for dream in dreams
        if dream.marks.ticks and dream.finding and _still_stands(dream.finding, by_id, by_text)
    ]


def _still_stands(finding: Finding, by_id: Mapping[str, Doc], by_text: Mapping[str, Doc]) -> bool:
    """Each note is there, under any name. If one was edited, the passages that the dream quotes must be too."""
    a, b = (by_text.get(source.text_sha256) or by_id.get(source.id) for source in finding.sources)
    if not a or not b:
        return False
    if all(source.text_sha256 in by_text for source in finding.sources):
        return True
    whole = Unit(unit_id="", arm=finding.pairing, note_a=a.id, note_b=b.id, text_a=a.shown, text_b=b.shown)
    return quotes_hold(whole, finding.answer)
