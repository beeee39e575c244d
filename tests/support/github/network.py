"""What stands between a company's machine and its GitHub: a proxy, and a certificate of its own."""

import select
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def certificate(folder):
    """Returns a context for a server on 127.0.0.1, and the file that a client must trust."""
    key, trusted = folder / "key.pem", folder / "authority.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in"
    names = "-addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), *names.split(), "-keyout", key, "-out", trusted]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(trusted, key)
    return context, trusted


@contextmanager
def proxy_to(port):
    """Tunnels to that port of loopback alone. `logins` has an entry for each tunnel."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Tunnel) as server:
        server.target, server.logins, server.address = port, [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class _Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.logins.append(self.headers.get("Proxy-Authorization"))
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            other = {self.connection: upstream, upstream: self.connection}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)

    def log_message(self, *_):
        pass
