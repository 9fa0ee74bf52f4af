"""Tells from a failed request's answer which error it is."""

import json
import re

import aiohttp

from onelane.api.objects import Body
from onelane.kube.errors import (
    ApiError,
    Conflict,
    Expired,
    NotFound,
    NotInstalled,
    QuotaBusy,
    Refused,
    TooLarge,
    Unavailable,
)


def error_of(response: aiohttp.ClientResponse, content: bytes, path: str) -> ApiError:
    code = response.status
    details: Body = json.loads(content) if response.content_type == "application/json" else {}
    message = details.get("message") or f"{code} {response.reason}"
    if code == 404:
        # Only a Status that names an object proves that the object is gone. A missing CRD or a proxy names none.
        if (details.get("details") or {}).get("name"):
            return NotFound(message)
        return NotInstalled(f"the cluster does not serve {path}; install Onelane's CRDs with: kubectl apply -f crds/")
    if code == 409:
        # A conflict on a quota says nothing about the object that was sent.
        is_quota = (details.get("details") or {}).get("kind") == "resourcequotas"
        return QuotaBusy(message) if is_quota else Conflict(message)
    if code == 410:
        return Expired(message)
    # The server passes on etcd's words, with no code for them.
    if code == 413 or (code == 500 and re.search("request is too large|message larger than max", message)):
        return TooLarge(message, 413)
    if code == 401:
        return Unavailable("the cluster does not accept the credentials; log in again")
    # A webhook that is down refuses only this one object, and trying again would hold up a worker for long.
    if code in (408, 429) or (code >= 500 and "failed calling webhook" not in message):
        wait = response.headers.get("Retry-After", "")
        return Unavailable(message, min(int(wait), 30) if wait.isdigit() else 0)
    causes = (details.get("details") or {}).get("causes") or ()
    return Refused(message, code, tuple(cause.get(key, "") for cause in causes for key in ("reason", "field")))
