"""The earlier dreams that may still be shown. A dream repeats its notes, so it is withheld whenever one of them is."""

from collections.abc import Iterable, Mapping

from daydreamd.common.storage import digest
from daydreamd.core.answers.generator import titled
from daydreamd.core.answers.quotes import quotes_hold
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.ingest.formats.markdown import parse_note
from daydreamd.core.records import Marks, Unit, Verdict
from daydreamd.core.state.dreams import Finding, RecordedDream
from daydreamd.core.state.snapshot import source_of


def sendable_verdicts(dreams: Iterable[RecordedDream], corpus: Corpus) -> list[Verdict]:
    """For the critic and the scout. Nothing that the owner typed is in them."""
    ticked = (dream for dream in dreams if dream.marks.ticks)
    return [Verdict(dream.marks.ticks, dream.connection) for dream in standing(ticked, corpus)]


def shareable(dreams: Iterable[RecordedDream], corpus: Corpus) -> list[RecordedDream]:
    """For an assistant. Without the scout's reason, which may speak of a third note that is now private."""
    shared = standing(dreams, corpus)
    for dream in shared:
        dream.marks = _without_asides(dream.marks)
        dream.finding = dream.finding and dream.finding.model_copy(update={"why": None})
    return shared


def standing(dreams: Iterable[RecordedDream], corpus: Corpus) -> list[RecordedDream]:
    """Those whose notes can still be sent, with each note under its present name."""
    by_id, by_text = {doc.id: doc for doc in corpus}, {digest(doc.text): doc for doc in corpus}
    return [
        dream.model_copy(update={"finding": finding, "connection": finding.answer.connection})
        for dream in dreams
        if dream.finding and (finding := _as_it_stands(dream.finding, by_id, by_text))
    ]


def _as_it_stands(finding: Finding, by_id: Mapping[str, Doc], by_text: Mapping[str, Doc]) -> Finding | None:
    """Each note is there, under any name. If one was edited, the passages that the dream quotes must be too."""
    a, b = (by_text.get(source.text_sha256) or by_id.get(source.id) for source in finding.sources)
    if not a or not b:
        return None
    whole = Unit(unit_id="", arm=finding.pairing, note_a=a.id, note_b=b.id, text_a=a.shown, text_b=b.shown)
    if not all(source.text_sha256 in by_text for source in finding.sources) and not quotes_hold(whole, finding.answer):
        return None
    return finding.model_copy(update={"sources": (source_of(a), source_of(b)), "answer": titled(finding.answer, whole)})


def _without_asides(marks: Marks) -> Marks:
    """Only the latest wording, since an earlier one may show what is now hidden. A lone %% may be an aside's end."""
    remarks = (parse_note(remark) for remark in marks.remarks[-1:])
    return Marks(marks.ticks, tuple(each.text for each in remarks if each.text and not (each.withheld or each.is_cut)))
