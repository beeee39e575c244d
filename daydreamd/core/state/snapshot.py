"""The documents that a run froze, and the manifest that pins them."""

import json
import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import FORMAT, digest
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.records import FrozenNote
from daydreamd.core.state.run import Row, RunFolder

_MANIFEST = "snapshot/manifest.json"


def freeze(run: RunFolder, corpus: Corpus, in_ledger: Collection[str] = ()) -> None:
    """Later stages read only this copy, so the source may change meanwhile.

    A hash from before redaction would let a PIN be guessed, so one is kept only if the ledger has it already.
    """
    texts = run.private / "snapshot" / "docs"
    texts.mkdir(parents=True)
    for doc in corpus:
        (texts / _file_name(doc.id)).write_bytes(doc.text.encode())
    facts = {"n_docs": len(corpus), "corpus_sha256": digest(*sorted(doc.sha for doc in corpus))}
    entries = _entries(corpus, in_ledger)
    manifest = facts | {"format": FORMAT, "across_groups": corpus.across_groups, "docs": entries}
    run.write_json(_MANIFEST, manifest)
    run.record(**facts, frozen=_seal(manifest))


def frozen_corpus(run: RunFolder) -> Corpus:
    """The frozen documents. Fails, naming the note, if they are no longer those of the manifest."""
    manifest = json.loads(run.text_of(_MANIFEST))
    files = {file.name: file for file in (run.private / "snapshot" / "docs").glob("*.md")}
    docs = [_thaw(run, entry, files.pop(_file_name(entry["id"]), None)) for entry in manifest["docs"]]
    if files:
        raise _changed(run, f"{min(files)} is not in its manifest")
    if _seal(manifest) != run.metadata["frozen"]:
        raise _changed(run, "its manifest was edited")
    return Corpus(docs, across_groups=manifest["across_groups"])


def is_frozen(run: RunFolder, corpus: Corpus) -> bool:
    """Whether freezing this corpus would give the snapshot that the run has."""
    if not run.has("snapshot/docs"):
        return False
    frozen: list[Row] = json.loads(run.text_of(_MANIFEST))["docs"]
    entries: list[Row] = json.loads(json.dumps(_entries(corpus, {entry.get("file_sha", "") for entry in frozen})))
    return frozen == entries


def frozen_sources(run: RunFolder) -> dict[str, FrozenNote]:
    """By id. They outlast the frozen texts."""
    return {entry["id"]: FrozenNote.model_validate(entry) for entry in json.loads(run.text_of(_MANIFEST))["docs"]}


def source_of(doc: Doc) -> FrozenNote:
    """A whole note with no title of its own has the heading that it opens with, if a link tells it from namesakes."""
    opening = re.match(r"# +(.+)", doc.text) if doc.name == doc.path and doc.url else None
    title = doc.title or (opening[1].strip() if opening else None)
    known = {name: getattr(doc, name) for name in ("id", "name", "path", "url", "source")}
    return FrozenNote(**known, title=title, text_sha256=digest(doc.text))


def withdrawn(run: RunFolder, current: Corpus) -> list[Doc]:
    """The frozen documents that have since been excluded or deleted, or have had text hidden or taken out."""
    now = {doc.id: doc for doc in current}
    return [doc for doc in frozen_corpus(run) if doc.id not in now or not _says_no_more(doc, now[doc.id])]


def sendable_corpus(run: RunFolder) -> Corpus:
    """What may go to a model: the frozen documents, less those that the run has recorded as withdrawn."""
    frozen, held_back = frozen_corpus(run), set(run.metadata.get("withdrawn", ()))
    return Corpus((doc for doc in frozen if doc.id not in held_back), across_groups=frozen.across_groups)


def drop_frozen_texts(run: RunFolder) -> None:
    shutil.rmtree(run.private / "snapshot" / "docs", ignore_errors=True)


def _says_no_more(frozen: Doc, current: Doc) -> bool:
    gone = set(frozen.shown.splitlines()).difference((shown := current.shown).splitlines())
    return all(line in shown for line in gone)


def _thaw(run: RunFolder, entry: Row, file: Path | None) -> Doc:
    if not file:
        raise _changed(run, f"{entry['name']} is gone")
    text = file.read_bytes().decode(errors="replace")
    if digest(text) != entry["text_sha256"]:
        raise _changed(run, f"{entry['name']} was edited")
    known = {field.name: entry[field.name] for field in fields(Doc) if field.name in entry}
    known["links"] = tuple(known["links"])
    return Doc(**known, text=text, sha=entry["sha256"])


def _changed(run: RunFolder, how: str) -> DaydreamError:
    return DaydreamError(f"The documents frozen in {run.private / 'snapshot'} have changed: {how}.")


def _entries(corpus: Corpus, in_ledger: Collection[str]) -> list[Row]:
    return [_entry(doc if doc.file_sha in in_ledger else replace(doc, file_sha=None)) for doc in corpus]


def _entry(doc: Doc) -> Row:
    entry = asdict(doc) | {"sha256": doc.sha, "text_sha256": digest(doc.text), "words": len(doc.text.split())}
    return {key: value for key, value in entry.items() if key not in ("text", "sha")}


def _seal(manifest: Mapping[str, Any]) -> str:
    return digest(*(f"{entry['id']} {entry['text_sha256']}" for entry in manifest["docs"]))


def _file_name(doc_id: str) -> str:
    """Another package's ids may be paths, or differ only in letter case."""
    is_plain = re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,80}", doc_id)
    return f"{doc_id if is_plain else digest(doc_id)[:32]}.md"
