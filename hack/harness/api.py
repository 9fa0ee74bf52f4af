"""A small blocking client. Polling through kubectl would cost more CPU than the operator under test."""

import json
import threading
from urllib.parse import urlencode

import urllib3
from kubernetes import client, config

from onelane.kube.connection import JSON, MERGE_PATCH


class ApiFailure(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


class Api:
    def __init__(self, kubeconfig):
        settings = client.Configuration()
        config.load_kube_config(str(kubeconfig), client_configuration=settings, persist_config=False)
        self._host = settings.host
        self._headers = {auth["key"]: auth["value"] for auth in settings.auth_settings().values()}
        self._tls = {"ca_certs": settings.ssl_ca_cert, "cert_file": settings.cert_file, "key_file": settings.key_file}
        self._local = threading.local()

    def request(self, method, path, body=None, content_type=JSON, **query):
        response = self._send(method, path, body, content_type, query)
        return response.json() if response.headers.get("Content-Type") == JSON else response.data.decode()

    def get(self, path):
        """None if the object does not exist."""
        try:
            return self.request("GET", path)
        except ApiFailure as failure:
            if failure.status != 404:
                raise
            return None

    def items(self, path, **query):
        return self.request("GET", path, **query)["items"]

    def patch(self, path, patch):
        return self.request("PATCH", path, patch, MERGE_PATCH)

    def watch(self, path, **query):
        """Opens a watch from now on, and returns an iterator over its events' types and objects."""
        version = self.request("GET", path, limit=1, **query)["metadata"]["resourceVersion"]
        query |= {"watch": "true", "resourceVersion": version}
        response = self._send("GET", path, None, JSON, query, preload_content=False, timeout=None)
        return ((event["type"], event["object"]) for event in map(json.loads, _lines(response)))

    def open(self, method, target, data, headers, **options):
        """The raw response, whatever its status."""
        if not hasattr(self._local, "pool"):
            self._local.pool = urllib3.PoolManager(retries=False, maxsize=4, **self._tls)
        url = self._host + target
        return self._local.pool.request(method, url, body=data, headers=self._headers | headers, **options)

    def _send(self, method, path, body, content_type, query, timeout=60, **options):
        target = path + (f"?{urlencode(query)}" if query else "")
        data = None if body is None else json.dumps(body)
        response = self.open(method, target, data, {"Content-Type": content_type}, timeout=timeout, **options)
        if response.status >= 400:
            raise ApiFailure(response.status, response.data.decode())
        return response


def _lines(response):
    rest = b""
    for chunk in response.stream(None):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
