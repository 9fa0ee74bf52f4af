"""Small servers on the loopback address: an echo, an OpenID issuer and two kinds of proxy."""

import base64
import http.server
import json
import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress
from urllib.parse import parse_qsl


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    tls = None

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, address):
        # Clients hang up on a certificate that they do not trust.
        with suppress(OSError), self.tls.wrap_socket(request, server_side=True) if self.tls else request as stream:
            super().finish_request(stream, address)


class _WebServer(_Server):
    def __init__(self, certificates, name="server"):
        super().__init__(_Handler)
        self.url = f"{'https' if name else 'http'}://127.0.0.1:{self.port}"
        if name:
            self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificates.file("root"))
            self.tls.verify_mode = ssl.CERT_OPTIONAL
            self.tls.load_cert_chain(certificates.file(name), certificates.key(name))


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        status, answer = self.server.answer(self, form)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(content := json.dumps(answer).encode()))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Echo(_WebServer):
    """Answers with who seems to be asking."""

    status = 200

    def __init__(self, *args):
        super().__init__(*args)
        self.seen = []
        self.answering = threading.Event()
        self.answering.set()

    def __exit__(self, *exception):
        self.answering.set()
        super().__exit__(*exception)

    def answer(self, request, _):
        names = {name.lower() for name in request.headers if name.lower().startswith(("authoriz", "impersonate-"))}
        seen = {name: ", ".join(request.headers.get_all(name)) for name in names}
        if self.tls and (peer := request.connection.getpeercert()):
            seen["certificate"] = peer["subject"][0][0][1]
        if "gzip" not in request.headers.get("Accept-Encoding", ""):
            seen["uncompressed"] = True
        self.seen.append(seen)
        self.answering.wait()
        return self.status, seen


class Canned(_Server):
    """Gives every request the same bytes."""

    def __init__(self, answer):
        super().__init__(_CannedHandler)
        self.answer = answer


class _CannedHandler(socketserver.StreamRequestHandler):
    def handle(self):
        while self.rfile.readline().strip():
            pass
        self.wfile.write(self.server.answer)


def jwt(expires):
    # These marks encode to the two characters in which URL-safe base64 differs.
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expires, "name": "???>>>"}).encode()).decode().rstrip("=")
    return f"e30.{claims}.c2lnbmVk"


class Issuer(_WebServer):
    """Each of its refresh tokens is good for one use, unless it does not rotate them."""

    id_token = jwt(4_000_000_000)
    rotates = True
    reads_header = True
    refreshes = 0
    refresh_token = "refresh-0"

    def answer(self, request, form):
        if request.path == "/.well-known/openid-configuration":
            return 200, {"token_endpoint": f"{self.url}/token"}
        in_header = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        in_form = f"{form.get('client_id')}:{form.get('client_secret', '')}"
        if (in_header if self.reads_header else in_form) not in ("onelane:", "onelane:secret"):
            return 401, {"error": "invalid_client"}
        if (form["grant_type"], form["refresh_token"]) != ("refresh_token", self.refresh_token):
            return 400, {"error": "invalid_grant"}
        self.refreshes += 1
        tokens = {"access_token": "unused", "token_type": "Bearer", "id_token": self.id_token}
        if self.rotates:
            tokens["refresh_token"] = self.refresh_token = f"refresh-{self.refreshes}"
        return 200, tokens


class Tunnel(_Server):
    """A SOCKS5 and HTTP proxy. It notes where each client wants to go, and takes them all to one local port."""

    def __init__(self, destination):
        super().__init__(_TunnelHandler)
        self.destination = destination
        self.asked_for = []
        self.logins = []


class _TunnelHandler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        self.server.asked_for.append(self.greet_socks() if self.read(1) == b"\x05" else self.greet_http())
        with socket.create_connection(("127.0.0.1", self.server.destination)) as onward:
            other = {onward: self.connection, self.connection: onward}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)

    def greet_socks(self):
        if 2 in self.read_counted():
            self.wfile.write(b"\x05\x02")
            self.read(1)
            self.server.logins.append(f"{self.read_counted().decode()}:{self.read_counted().decode()}")
            self.wfile.write(b"\x01\x00")
        else:
            self.wfile.write(b"\x05\x00")
        host = self.read_counted().decode() if self.read(4)[3] == 3 else socket.inet_ntoa(self.read(4))
        port = int.from_bytes(self.read(2))
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return f"{host}:{port}"

    def greet_http(self):
        address = self.rfile.readline().split()[1].decode()
        while words := self.rfile.readline().split():
            if words[0].lower() == b"proxy-authorization:":
                self.server.logins.append(base64.b64decode(words[2]).decode())
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return address

    def read(self, count):
        return self.connection.recv(count, socket.MSG_WAITALL)

    def read_counted(self):
        return self.read(self.read(1)[0])
