"""The models that make sentence vectors, by name or by folder."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from daydreamd.common.errors import DaydreamError
from daydreamd.core.pairing.embedding import Embedder, Vectors, unit_rows

_STATIC = "minishlab/potion-base-8M"
_STATIC_FILES = ("tokenizer.json", "model.safetensors")
_MINILM = "Xenova/all-MiniLM-L6-v2"
_MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_ONNX_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256
_BATCH = 32


def load_embedder(name: str) -> Embedder | None:
    """A model is fetched and loaded only when there is something new to embed."""
    if name == "none":
        return None
    if name == "minilm":
        return OnnxEmbedder(f"{_MINILM}@{_MINILM_REVISION}", download)
    if name == "static":
        return StaticEmbedder(_STATIC, lambda file: download(file, _STATIC, "main"))
    return _in_folder(Path(name).expanduser().resolve())


def _in_folder(folder: Path) -> Embedder:
    for kind, files in ((OnnxEmbedder, _ONNX_FILES), (StaticEmbedder, _STATIC_FILES)):
        if all((folder / file).is_file() for file in files):
            return kind(f"{folder}@{(folder / files[1]).stat().st_mtime_ns}", lambda file: str(folder / file))
    raise DaydreamError(f"The embedder {folder} is not minilm, static, none, or an ONNX or model2vec model's folder.")


class OnnxEmbedder:
    """A sentence-transformers model."""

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

        tokenizer, model = map(self._locate, _ONNX_FILES)
        session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        return Tokenizer.from_file(tokenizer).compile(), session


class StaticEmbedder:
    """A model2vec model: the mean of fixed token vectors. That library itself cannot run on tokenizers 1."""

    def __init__(self, name: str, locate: Callable[[str], str]) -> None:
        self.name = name
        self._locate = locate

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokenizer, table = self._parts
        batch = tokenizer.encode_batch(list(texts), add_special_tokens=False)
        return unit_rows(np.array([np.array(each.attention_mask, np.float32) @ table[each.ids] for each in batch]))

    @cached_property
    def _parts(self) -> tuple[Any, Vectors]:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        tokenizer, tensors = self._locate(_STATIC_FILES[0]), load_file(self._locate(_STATIC_FILES[1]))
        if "embeddings" not in tensors:
            raise DaydreamError(f"{self.name} is not a model2vec model.")
        table = tensors["embeddings"][tensors.get("mapping", slice(None))].astype(np.float32)
        table *= np.reshape(tensors.get("weights", 1), (-1, 1))
        return Tokenizer.from_file(tokenizer).compile(), table


def download(file: str, model: str = _MINILM, revision: str = _MINILM_REVISION) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(model, file, revision=revision))  # a pinned commit is served from disk
    except OSError as error:
        advice = "`--embedder` also takes the folder of a model that you have, and `none` needs no download."
        raise DaydreamError(f"Could not download {model}: {error}\n{advice}") from error
