import pytest

from daydreamd.backends import BackendError, Caller, load_backend

TAGS = 200, {"models": [{"name": "smol:latest", "digest": "abc123"}]}


def ask(backend, prompt="Hello", model="sonnet"):
    return Caller(load_backend(backend)).ask(prompt, model=model)


def kind_of_failure(backend, **options):
    with pytest.raises(BackendError) as caught:
        ask(backend, **options)
    return caught.type


def message(stop="end_turn", model="claude-sonnet-5"):
    content = [{"type": "thinking", "thinking": "hm", "signature": ""}, {"type": "text", "text": "Hi"}]
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 50}
    return 200, {"type": "message", "model": model, "content": content, "stop_reason": stop, "usage": usage}
