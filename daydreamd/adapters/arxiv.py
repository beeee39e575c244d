"""Abstracts that `fetch-arxiv` pinned."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from daydreamd.adapters.manifest import read_manifest
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.ingest.exclusions import Exclusions


class Paper(BaseModel):
    id: str
    title: str
    abstract: str
    category: str


class Manifest(BaseModel):
    format: Literal[1] = 1
    query: str
    papers: list[Paper]


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    folder = path.parent if path.is_file() else path
    corpus, exclusions = Corpus(), Exclusions.of(path, excludes)
    for paper in read_manifest(folder, Manifest, "arxiv").papers:
        text, where = f"{paper.title}\n\n{paper.abstract}", f"{paper.category}/{paper.id}"
        url = f"https://arxiv.org/abs/{paper.id}"
        corpus.admit(
            Doc(paper.id, paper.title, text, digest(text), where, paper.category, url=url), exclusions.rule(where)
        )
    return corpus
