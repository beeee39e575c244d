"""Sentence vectors, made on this machine and kept between nights."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from daydreamd.core.progress import Progress, unreported
from daydreamd.errors import DaydreamError
from daydreamd.storage import database, digest, home

Vectors = NDArray[np.floating[Any]]

_MINILM = "Xenova/all-MiniLM-L6-v2"
_MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256
_BATCH = 32
_SAVE_EVERY = 1024
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text."""


def load_embedder(name: str) -> Embedder | None:
    if name == "none":
        return None
    if name == "minilm":
        return Onnx(f"{_MINILM}@{_MINILM_REVISION}", download)
    folder = Path(name).expanduser().resolve()
    if not all((folder / file).is_file() for file in _FILES):
        raise DaydreamError(f"The embedder {name!r} is not minilm, none, or a folder with {' and '.join(_FILES)}.")
    return Onnx(f"{folder}@{(folder / _FILES[1]).stat().st_mtime_ns}", lambda file: str(folder / file))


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


class Onnx:
    """A sentence-transformers model, loaded only when there is something new to embed."""

    def __init__(self, name: str, locate: Callable[[str], str]) -> None:
        self.name = name
        self._locate = locate

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.vstack([self._embed_batch(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)])

    def _embed_batch(self, texts: Sequence[str]) -> Vectors:
        from tokenizers import Padding, Truncation

        tokenizer, model = self._parts
        batch = tokenizer.encode_batch(list(texts), truncation=Truncation(_MAX_TOKENS), padding=Padding())
        ids = np.array([encoding.ids for encoding in batch], np.int64)
        mask = np.array([encoding.attention_mask for encoding in batch], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        hidden = model.run(None, {wanted.name: inputs[wanted.name] for wanted in model.get_inputs()})[0]
        return unit_rows(np.einsum("btd,bt->bd", hidden, mask.astype(np.float32)))

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer, model = map(self._locate, _FILES)
        session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        return Tokenizer.from_file(tokenizer).compile(), session


def download(file: str) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(_MINILM, file, revision=_MINILM_REVISION))  # a pinned commit is served from disk
    except OSError as error:
        raise DaydreamError(f"Could not download {_MINILM}: {error}\n`--embedder none` needs no download.") from error


def unit_rows(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled
