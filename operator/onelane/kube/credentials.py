"""What proves who the user is, and the kinds of it that a kubeconfig holds or points to."""

import base64
import math
import time
from dataclasses import dataclass, field

from onelane.kube.kubeconfig import KubeconfigError, User, read_file

# Whatever rotates a token or a certificate on disk does so well before the old one expires.
_REREAD_SECONDS = 60


@dataclass(frozen=True)
class Credential:
    # The Authorization header.
    authorization: str | None = field(default=None, repr=False)
    # A client certificate and its key, as PEM.
    certificate: bytes | None = field(default=None, repr=False)
    # When to ask for a new one, in seconds since the epoch.
    expires: float = math.inf
    # Whether it was only read from disk, and so may well outlast that time.
    is_stored: bool = False


def stored_credential(user: User) -> Credential:
    return Credential(_authorization(user), _certificate(user), time.time() + _REREAD_SECONDS, is_stored=True)


def bearer(token: str, setting: str) -> str:
    if not (token := token.strip()) or not token.isprintable():
        raise KubeconfigError(f"{setting}: the token is empty, or is not one line of text")
    return f"Bearer {token}"


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def _authorization(user: User) -> str | None:
    if user.token_file:
        try:
            return bearer((read_file(user.token_file, "tokenFile") or b"").decode(errors="replace"), "tokenFile")
        except KubeconfigError:
            # kubectl prefers the file, and falls back on a token that is set beside it.
            if not user.token:
                raise
    if user.token:
        return bearer(user.token, "token")
    return basic(user.username, user.password) if user.username else None


def _certificate(user: User) -> bytes | None:
    if not user.has_certificate:
        return None
    certificate = user.client_certificate_data or read_file(user.client_certificate, "client-certificate")
    key = user.client_key_data or read_file(user.client_key, "client-key")
    return b"\n".join([certificate or b"", key or b""])
