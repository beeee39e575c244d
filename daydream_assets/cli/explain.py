import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from daydream_assets.cli.common import AsJson, Where
from daydream_assets.options import ArchiveOptions
from daydreamd.common.terminal import show

if TYPE_CHECKING:
    from daydream_assets.annotation.values import Annotation
    from daydream_assets.corpus.selection.explanation import Explanation
    from daydream_assets.corpus.selection.wording import Line
    from daydream_assets.harvest.evidence import Thread


def explain(prefix: str, /, *, where: Where = None, as_json: AsJson = False) -> None:
    """Show how one session got its outcome and reward, and why it is in or out of the default corpus.

    Args:
        prefix: A session id, or the start of exactly one.
    """
    import msgspec

    from daydream_assets.archive import Archive
    from daydream_assets.corpus.selection import explanation

    archive = Archive(where or ArchiveOptions())
    found = explanation.explain(archive, archive.find(prefix))
    show(json.dumps(msgspec.to_builtins(found)) if as_json else "\n".join(_lines(found)))


def finding_lines(annotation: "Annotation", threads: "Mapping[str, Thread] | None" = None) -> Iterator[str]:
    from daydream_assets.corpus.selection import wording

    yield from map(_laid_out, wording.outcome_lines(annotation))
    for finding in annotation.rubric.findings:
        yield ""
        yield from map(_laid_out, wording.finding_lines(finding))
        if thread := (threads or {}).get(finding.url or ""):
            said = [thread.finding.text, *(f"{reply.author or 'ghost'}: {reply.body}" for reply in thread.replies)]
            yield from (textwrap.indent(text, "    | ") for text in said)


def _lines(found: "Explanation") -> Iterator[str]:
    from daydream_assets.corpus.selection.wording import reward_lines

    yield f"Session {found.session_id} in {found.repository or 'no known repository'}"
    yield f"Label: {found.label or 'none'}" + (f", decided by {found.decided_by}" if found.decided_by else "")
    if found.annotation:
        yield from finding_lines(found.annotation)
        yield ""
        yield from map(_laid_out, reward_lines(found.annotation))
    yield "\nHistory" if found.history else "\nHistory: none"
    for row in found.history:
        yield f"  {row.observed_at}  {row.label or 'no label':9}  by {row.labeler_version}, valid from {row.valid_at}"
    yield f"\n{'In' if found.in_default_corpus else 'Out of'} the default corpus: {found.why}."


def _laid_out(line: "Line") -> str:
    return f"{'  ' * line.depth}{line.text}  {line.url or ''}".rstrip()
