"""Stands between the operator and the real API server, to list its requests or to misbehave as a load balancer can."""

import http.server
import json
import threading
from contextlib import suppress

import urllib3

from hack.cluster import wait_until
from hack.harness.api import Api
from onelane.controller.cache.cache import Cache

_WATCHED_KINDS = len(Cache().sources)


class Proxy(http.server.ThreadingHTTPServer):
    throttles_every = 0
    throttled = 0
    # A kind whose watches stay open and deliver nothing.
    mutes_watches_of = None
    # A kind whose reads fail, and the status that they fail with.
    cannot_read = None
    read_error = 503
    # Called with each request's path before it is passed on.
    before = None

    def __init__(self, cluster, folder):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.api = Api(cluster.kubeconfig)
        # The method and path of each.
        self.requests = []
        self.watchers = []
        self.log_readers = []
        self.kubeconfig = folder / "proxied-kubeconfig"
        settings = {
            "clusters": [{"name": "proxy", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}],
            "users": [{"name": "anyone", "user": {}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "anyone"}}],
            "current-context": "proxy",
        }
        self.kubeconfig.write_text(json.dumps(settings))

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def wait_for_watches(self, times=1):
        """Waits until the operator has opened all its watches this many times."""
        wait_until(lambda: len(self.watchers) == times * _WATCHED_KINDS, "all watches")

    def fail_a_watch(self):
        error = {"type": "ERROR", "object": {"kind": "Status", "code": 500, "message": "no leader"}}
        self.watchers[-1].wfile.write(json.dumps(error).encode() + b"\n")


class _Forwarder(http.server.BaseHTTPRequestHandler):
    def forward(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        proxy.requests.append((self.command, self.path.partition("?")[0]))
        if proxy.throttles_every and len(proxy.requests) % proxy.throttles_every == 0:
            proxy.throttled += 1
            self.begin(429, {"Retry-After": "1", "Content-Type": "text/plain"})
            return
        if self.command == "GET" and f"/{proxy.cannot_read}?" in self.path:
            self.begin(proxy.read_error, {"Content-Type": "text/plain"})
            return
        if proxy.before:
            proxy.before(self.path)
        if "watch=true" in self.path:
            proxy.watchers.append(self)
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type") if name in self.headers}
        with suppress(OSError, urllib3.exceptions.HTTPError):
            answer = proxy.api.open(self.command, self.path, body, headers, preload_content=False, timeout=None)
            self.begin(answer.status, {"Content-Type": answer.headers["Content-Type"]})
            if "/log?" in self.path:
                proxy.log_readers.append(self)
            for chunk in answer.stream(None):
                if not ("watch=true" in self.path and f"/{proxy.mutes_watches_of}?" in self.path):
                    self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
