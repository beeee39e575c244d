"""Sentence vectors, made on this machine and kept between nights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import database, digest, home

Vectors = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

_SAVE_EVERY = 1024
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text."""


def embed_cached(embedder: Embedder, texts: Sequence[str], progress: Progress = unreported) -> Vectors:
    """Embeds only the texts that no earlier call has. Half precision halves the memory, and changes no ranking."""
    cache = home() / "cache" / "vectors.db"
    keys = [bytes.fromhex(digest(embedder.name, text)[:32]) for text in texts]
    with database(cache, _SCHEMA) as db:
        saved = {key for (key,) in db.execute("SELECT key FROM vectors")}
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in saved}
    _embed_into(cache, embedder, missing, progress)
    packed = bytearray()
    with database(cache, _SCHEMA) as db:
        for key in keys:
            packed += db.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()[0]
    return np.frombuffer(packed, np.float16).reshape(len(texts), -1)


def _embed_into(cache: Path, embedder: Embedder, texts: dict[bytes, str], progress: Progress) -> None:
    keys = sorted(texts, key=lambda key: len(texts[key]))  # texts of one length need no padding
    for start in range(0, len(keys), _SAVE_EVERY):
        batch = keys[start : start + _SAVE_EVERY]
        vectors = embedder.embed([texts[key] for key in batch]).astype(np.float16)
        with database(cache, _SCHEMA) as db:
            db.executemany(
                "REPLACE INTO vectors VALUES (?, ?)", zip(batch, map(np.ndarray.tobytes, vectors), strict=True)
            )
        progress("Embedding", start + len(batch), len(keys))


def unit_rows(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled
