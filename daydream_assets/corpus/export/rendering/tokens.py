"""How many tokens a text has: by the tokenizer that the user names, else estimated."""

import os
from collections.abc import Callable
from math import ceil

from daydream_assets.errors import DaydreamError
from daydream_assets.options import absolute

BYTES_A_TOKEN = 2.6  # of code; prose has more
FILE = "tokenizer.json"
CountTokens = Callable[[str], int]


def token_counter(tokenizer: str | None) -> CountTokens:
    """`tokenizer` is a model on the Hugging Face Hub, a model's folder, or its tokenizer.json."""
    if not tokenizer:
        return lambda text: ceil(len(text.encode(errors="replace")) / BYTES_A_TOKEN)
    from tokenizers import Tokenizer

    try:
        loaded = Tokenizer.from_file(_located(tokenizer))
    except Exception as error:  # both libraries raise plain ones
        raise DaydreamError(
            f"--tokenizer {tokenizer} gave no {FILE} that can be read, on disk or from the Hugging Face Hub: {error}"
        ) from error
    loaded.truncation = loaded.padding = None
    compiled = loaded.compile()
    return lambda text: len(compiled.encode(text, add_special_tokens=False).ids)


def _located(name: str) -> str:
    if (path := absolute(name)).exists():
        return str(path / FILE if path.is_dir() else path)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download(name, FILE))
