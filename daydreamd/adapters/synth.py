"""Notes with planted connections, pinned by a manifest."""

import hashlib
from pathlib import Path

from pydantic import BaseModel, Field

from daydreamd.adapters.manifest import read_manifest
from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus, Doc, Skipped
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.files import Unusable, read_note


class Entry(BaseModel):
    id: str = Field(pattern=r"^\w[\w.-]*$")
    sha256: str
    domain: str | None = None
    decoy_id: str | None = None


class Manifest(BaseModel):
    docs: list[Entry]


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    corpus, exclusions = Corpus(), Exclusions.of(path, excludes)
    for entry in read_manifest(path, Manifest, "synth").docs:
        name = f"notes/{entry.id}.md"
        _verify(path / name, entry)
        try:
            text, url = read_note(path, name, exclusions).text, (path / name).resolve().as_uri()
            corpus.append(Doc(entry.id, entry.id, text, entry.sha256, name, entry.domain, url=url))
        except Unusable as reason:
            corpus.skipped.append(Skipped(entry.id, str(reason)))
    return corpus


def _verify(file: Path, entry: Entry) -> None:
    """The hash is of the raw file, frontmatter and all."""
    if not file.is_file() or hashlib.sha256(file.read_bytes()).hexdigest() != entry.sha256:
        raise DaydreamError(f"{file} is missing, or is not the file that the manifest pins.")
