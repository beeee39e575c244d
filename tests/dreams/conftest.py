import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from daydreamd.backends.base import KEY_VARIABLES
from daydreamd.backends.providers.fake import Fake
from daydreamd.cli import main
from tests.dreams.vaults import Writer, write

KEY = "key-for-the-stand-in"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in (*KEY_VARIABLES, "DAYDREAM_SETTINGS", "DAGSTER_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("DAYDREAMD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("daydreamd.backends.caller.FIRST_WAIT_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def pairs(self):
        return [frozenset([row["note_a"], row["note_b"]]) for row in self.rows]


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = 0
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def vault(tmp_path):
    return write(tmp_path / "vault", Writer().vault(12, subjects=4, planted=3)[0])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=json.loads(body or "null"))
        self.server.requests.append(request)
        status, reply, *headers = self.server.respond(request)
        self.send_response(status)
        for name, value in {"content-type": "application/json", **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def script(self, *replies):
        """Each is a status, a body and perhaps headers. The last one repeats."""
        left = list(replies)
        self.respond = lambda request: left.pop(0) if left[1:] else left[0]


@pytest.fixture
def server(monkeypatch):
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        for variable in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENROUTER_BASE_URL", "OLLAMA_HOST"):
            monkeypatch.setenv(variable, stand_in.url)
        for variable in ("ANTHROPIC_API_KEY", "OPENROUTER_API_KEY"):
            monkeypatch.setenv(variable, KEY)
        yield stand_in
        stand_in.shutdown()


def chat(text, finish="stop", cost=0.01):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "cost": cost}
    choice = {"message": {"content": text}, "finish_reason": finish}
    return 200, {"id": "gen-1", "model": "vendor/model-0314", "choices": [choice], "usage": usage}


def canned(prompt):
    return Fake().complete(prompt, model="fake").text


class Model:
    """A paid provider. `generate` and `criticise` take a prompt, and give text or a whole reply."""

    def __init__(self, server):
        self.generate = self.criticise = canned
        self.asked, self.judged, self.requests = [], [], server.requests
        server.respond = self.respond

    def respond(self, request):
        prompt = request.body["messages"][0]["content"]
        log, answer = (self.judged, self.criticise) if "<proposal-" in prompt else (self.asked, self.generate)
        log.append(prompt)
        reply = answer(prompt)
        return chat(reply) if isinstance(reply, str) else reply

    def amend(self, **fields):
        def generate(prompt):
            answer = canned(prompt)
            return answer if answer == "NONE" else json.dumps(json.loads(answer) | fields)

        self.generate = generate


@pytest.fixture
def model(server):
    return Model(server)


@pytest.fixture
def dream(cli, vault, model):
    def run(*arguments, n=3, path=vault):
        return cli("dream", path, "--backend", "openrouter", "--pairing", "local", "--n", n, *arguments)

    return run
