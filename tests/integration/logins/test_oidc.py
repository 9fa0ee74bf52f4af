"""The auth-provider oidc."""

import asyncio
import json

import pytest
import yaml

from onelane.kube.login import log_in
from tests.integration.logins.certificates import encoded
from tests.integration.logins.clients import client, kubectl, refusal
from tests.integration.logins.servers import Issuer, jwt

RENEWED = {"authorization": f"Bearer {Issuer.id_token}"}


@pytest.fixture
def issuer(serve, certificates):
    return serve(Issuer(certificates))


@pytest.fixture
def user(issuer, certificates):
    def with_expired_token(changes=None):
        config = {
            "idp-issuer-url": issuer.url,
            "idp-certificate-authority-data": encoded(certificates.file("root")),
            "client-id": "onelane",
            "client-secret": "secret",
            "id-token": jwt(1),
            "refresh-token": "refresh-0",
        } | (changes or {})
        return {"auth-provider": {"name": "oidc", "config": {key: text for key, text in config.items() if text}}}

    return with_expired_token


def saved(file):
    return yaml.safe_load(file.read_text())["users"][0]["user"]


def test_rotated_tokens_are_saved_in_the_users_own_file(split, ask, user, issuer, tmp_path):
    file = split(user())
    other = (tmp_path / "config").read_text()

    assert ask() == RENEWED

    assert saved(file) == user({"id-token": issuer.id_token, "refresh-token": "refresh-1"})
    assert (tmp_path / "config").read_text() == other
    assert list(file.parent.iterdir()) == [file]
    assert kubectl() == client() == RENEWED
    assert issuer.refreshes == 1


def test_a_public_client_of_an_issuer_that_does_not_rotate(configure, ask, user, issuer, certificates):
    issuer.rotates = issuer.reads_header = False
    public = {"client-secret": None, "idp-certificate-authority-data": None}
    public["idp-certificate-authority"] = str(certificates.file("root"))
    file = configure(user(public | {"id-token": None}))

    assert ask() == RENEWED
    assert saved(file) == user(public | {"id-token": issuer.id_token})


def test_saving_changes_nothing_but_the_tokens(split, user, issuer, tmp_path):
    link = split({})
    users = [{"name": "me", "user": user()}, {"name": "no", "user": {"token": "0123", "password": "on"}}]
    text = "# Für später\n" + yaml.safe_dump({"users": users, "unknown": {"kept": True}})
    (file := tmp_path / "real").write_text(text)
    file.chmod(0o640)
    link.unlink()
    link.symlink_to(file)

    assert client() == RENEWED

    assert file.read_text() == text.replace(jwt(1), issuer.id_token).replace("refresh-0", "refresh-1")
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o640)


def test_logins_at_one_time_spend_the_refresh_token_once(configure, user, issuer):
    file = configure(user())

    async def log_in_together():
        logins = await asyncio.gather(*(log_in(None, None) for _ in range(5)))
        return {await login.authorization() for login in logins}

    assert asyncio.run(log_in_together()) == {RENEWED["authorization"]}
    assert issuer.refreshes == 1
    assert json.loads(file.read_text())["users"][0]["user"] == saved(file)


def test_a_refresh_token_is_not_spent_if_the_next_cannot_be_saved(configure, user, issuer, monkeypatch):
    monkeypatch.setattr("onelane.kube.saved_tokens._LOCK_SECONDS", 0)
    (lock := configure(user()).with_name("config.lock")).touch()

    assert f"delete {lock}" in refusal(client)
    assert (issuer.refreshes, lock.exists()) == (0, True)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"refresh-token": "spent"}, "it refused the refresh-token"),
        ({"refresh-token": None}, "no refresh-token"),
        ({"id-token": "opaque"}, "the id-token is not a JWT"),
        ({"idp-certificate-authority-data": None}, "certificate verify failed"),
    ],
    ids=str,
)
def test_a_renewal_that_fails_says_why_and_changes_nothing(configure, ask, user, echo, changes, named):
    file = configure(user(changes))
    before = file.read_text()

    assert named in refusal(ask) or ask is kubectl
    assert (file.read_text(), echo.seen, list(file.parent.iterdir())) == (before, [], [file])
