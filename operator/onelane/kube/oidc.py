"""The auth-provider oidc: an ID token in the kubeconfig, renewed with the refresh token beside it.

The client's own renewal saves nothing, and verifies no certificate of an issuer that has a public one.
"""

import asyncio
import base64
import json
import os
import time
from pathlib import Path
from urllib.parse import quote_plus

import aiohttp
from yarl import URL

from onelane.api.objects import Body
from onelane.kube import kubeconfig, transport
from onelane.kube.credentials import Credential, basic, bearer
from onelane.kube.kubeconfig import KubeconfigError, OidcSettings, User
from onelane.kube.proxies import proxy_for
from onelane.kube.saved_tokens import locked, save_tokens

# A token must still be good when its request arrives.
_MARGIN = 10
_TIMEOUT = aiohttp.ClientTimeout(total=20)


async def oidc_credential(file: Path, user: str) -> Credential:
    token = _settings(file, user).id_token
    if _expiry(token) <= time.time():
        # A caller that gives up must not lose the issuer's answer, as the old refresh token is spent by then.
        token = await asyncio.shield(_renew(file, user))
    return Credential(bearer(token, "id-token"), expires=_expiry(token))


def _settings(file: Path, user: str) -> OidcSettings:
    """Read anew each time, since kubectl or another command may have renewed the tokens."""
    provider = kubeconfig.find(kubeconfig.read([file]), User, user)[0].auth_provider
    if provider is None:
        raise KubeconfigError(f"the user {user} no longer has an auth-provider")
    return provider.config


def _expiry(token: str) -> float:
    if not token:
        return 0
    try:
        _, claims, _ = token.split(".")
        return float(json.loads(base64.urlsafe_b64decode(claims + "==")).get("exp", 0)) - _MARGIN
    except (ValueError, TypeError, AttributeError):
        raise KubeconfigError("auth-provider oidc: the id-token is not a JWT") from None


async def _renew(file: Path, user: str) -> str:
    # A refresh token may be good for one use. So only one command may spend it, and only if it can save the next.
    async with locked(file):
        settings = _settings(file, user)
        if _expiry(settings.id_token) > time.time():
            return settings.id_token
        if not settings.refresh_token:
            raise KubeconfigError("auth-provider oidc: no valid id-token, and no refresh-token; log in again")
        try:
            answer = await _refresh(settings)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            cause = str(error) or "no answer in time"
            raise KubeconfigError(f"auth-provider oidc: cannot use {settings.idp_issuer_url}: {cause}") from None
        tokens = {"id-token": answer.get("id_token"), "refresh-token": answer.get("refresh_token")}
        save_tokens(file, user, {name: str(token) for name, token in tokens.items() if token})
        if not tokens["id-token"]:
            raise KubeconfigError("auth-provider oidc: the issuer sent no id_token; log in again with the scope openid")
        return str(tokens["id-token"])


async def _refresh(settings: OidcSettings) -> Body:
    status, about = await _ask(settings, f"{settings.idp_issuer_url.rstrip('/')}/.well-known/openid-configuration")
    if not isinstance(endpoint := about.get("token_endpoint"), str):
        raise ValueError(f"it answered {status}, and named no token_endpoint")
    grant = {"grant_type": "refresh_token", "refresh_token": settings.refresh_token}
    header = {"Authorization": basic(quote_plus(settings.client_id), quote_plus(settings.client_secret))}
    status, answer = await _ask(settings, endpoint, grant, header)
    if status >= 400:
        # Issuers differ in where they want the client's name. kubectl tries the same two places.
        client = {"client_id": settings.client_id, "client_secret": settings.client_secret}
        status, answer = await _ask(settings, endpoint, grant | {key: text for key, text in client.items() if text})
    if status >= 400:
        raise ValueError(f"it refused the refresh-token ({answer.get('error') or status}); log in again")
    return answer


async def _ask(
    settings: OidcSettings, url: str, form: dict[str, str] | None = None, headers: dict[str, str] | None = None
) -> tuple[int, Body]:
    setting = "idp-certificate-authority"
    authority = settings.idp_certificate_authority_data or kubeconfig.read_file(
        settings.idp_certificate_authority, setting
    )
    tls = transport.tls_context(transport.trusting(authority), setting)
    async with (
        transport.open_session(tls, proxy_for(URL(url), None, os.environ)) as session,
        session.request("POST" if form else "GET", url, data=form, headers=headers, timeout=_TIMEOUT) as response,
    ):
        try:
            answer = json.loads(await response.read())
        except ValueError:
            answer = None
        return response.status, answer if isinstance(answer, dict) else {}
