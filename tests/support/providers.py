"""A stand-in for the model providers, on loopback."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from daydreamd.backends.providers.fake import Fake

KEY = "key-for-the-stand-in"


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
