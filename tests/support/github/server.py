import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from daydream_assets.demo.world import World
from tests.support.github.graph import Graph
from tests.support.github.index import add_to_index

DROP = "drop the connection"
SPENT = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 4102444800}


class GitHub(ThreadingHTTPServer):
    """`api_fault(query)` and `git_fault(path)` may return DROP, or (status, body, headers), to answer in its place."""

    def __init__(self, root, **world):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.world = World(root, self.url, **world)
        self.aliases = {}  # other names for a repository; None hides it
        self.api_fault = self.git_fault = lambda _: None
        self.stalls = lambda _: False  # by path: send half the answer, and then nothing
        self.latency = 0
        self.queries, self.pulls_read, self.authorizations, self.git_requests = [], [], [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A killed client is no fault of the server's."""

    def publish(self, index=True):
        """With bitmaps, as on GitHub: they change what a fetch by id returns."""
        earlier = set(self.world.archive.glob("runs/*"))
        self.world.save()
        if index:
            add_to_index(self.world.archive, [path.name for path in set(self.world.archive.glob("runs/*")) - earlier])
        for slug in self.world.repositories:
            subprocess.run(["git", "-C", self.world.github / f"{slug}.git", "repack", "-adbq"], check=True)

    def recorded(self):
        repositories = {slug: each.recorded for slug, each in self.world.repositories.items()}
        return repositories | {alias: repositories.get(slug) for alias, slug in self.aliases.items()}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url, body = urlsplit(self.path), self.body()
        self.server.authorizations.append(self.headers.get("Authorization"))
        time.sleep(self.server.latency)
        reply = self.git(url, body) if ".git/" in url.path else self.graphql(json.loads(body)["query"])
        if reply == DROP:
            self.close_connection = True
            return
        status, payload, headers = reply
        payload = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(payload)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload[: len(payload) // 2] if self.server.stalls(url.path) else payload)

    do_POST = do_GET

    def graphql(self, query):
        self.server.queries.append(query)
        if fault := self.server.api_fault(query):
            return fault
        graph = Graph(self.server.recorded())
        answer = graph.answer(query)
        self.server.pulls_read += graph.pulls_read
        return 200, answer, {"Content-Type": "application/json"}

    def git(self, url, body):
        self.server.git_requests.append(url.path)
        if fault := self.server.git_fault(url.path):
            return fault
        slug, _, rest = url.path.strip("/").partition(".git/")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROJECT_ROOT": str(self.server.world.github),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "GIT_CONFIG_PARAMETERS": "'uploadpack.allowFilter=true' 'uploadpack.allowAnySHA1InWant=true'",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": f"/{self.server.aliases.get(slug, slug)}.git/{rest}",
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True).stdout
        head, _, payload = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), payload, headers

    def body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        pass
