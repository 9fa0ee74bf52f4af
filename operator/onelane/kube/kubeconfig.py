"""Reads kubeconfig files by kubectl's rules.

The client's own loader takes the last file's current context, looks for a user's files beside the cluster's
kubeconfig, and passes over the settings that it does not know, impersonation among them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel
from yarl import URL

from onelane.api.objects import Body


class KubeconfigError(Exception):
    """Names the setting that cannot be used, and says why. It never quotes a secret."""


def _beside_its_kubeconfig(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", path)


_File = Annotated[Path, AfterValidator(_beside_its_kubeconfig)]


class _Section(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, settings: object) -> object:
        """kubectl writes null or an empty text for what is not set."""
        if not isinstance(settings, dict):
            raise ValueError("must be a map")
        return {name: value for name, value in settings.items() if value not in (None, "")}


class Context(_Section):
    cluster: str
    user: str = ""
    namespace: str = "default"


class Extension(_Section):
    name: str = ""
    extension: Any = None


class Cluster(_Section):
    server: str
    tls_server_name: str | None = None
    insecure_skip_tls_verify: bool = False
    certificate_authority: _File | None = None
    certificate_authority_data: Base64Bytes | None = None
    proxy_url: str | None = None
    disable_compression: bool = False
    extensions: list[Extension] = []

    @field_validator("server")
    @classmethod
    def _is_url(cls, server: str) -> str:
        if not server.startswith(("https://", "http://")) or not URL(server).host:
            raise ValueError("must start with https:// or http://, and name a host")
        return server

    @model_validator(mode="after")
    def _has_no_rivals(self) -> Self:
        _at_most_one(self, "certificate_authority", "certificate_authority_data", "insecure_skip_tls_verify")
        return self

    @property
    def is_encrypted(self) -> bool:
        return self.server.startswith("https://")

    def read_authority(self) -> bytes | None:
        return self.certificate_authority_data or read_file(self.certificate_authority, "certificate-authority")


class Variable(_Section):
    name: str
    value: str = ""


class Plugin(_Section):
    model_config = ConfigDict(alias_generator=to_camel)

    api_version: Literal["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"]
    command: str
    args: list[str] = []
    env: list[Variable] = []
    install_hint: str = ""
    provide_cluster_info: bool = False
    interactive_mode: Literal["Never", "IfAvailable", "Always"] = "IfAvailable"

    @field_validator("command")
    @classmethod
    def _locate(cls, command: str, info: ValidationInfo) -> str:
        """A bare name is left for PATH to find."""
        return command if Path(command).name == command else str(_beside_its_kubeconfig(Path(command), info))


class OidcSettings(_Section):
    idp_issuer_url: str
    client_id: str
    client_secret: str = ""
    id_token: str = ""
    refresh_token: str = ""
    # kubectl looks for this one file from the working directory.
    idp_certificate_authority: Path | None = None
    idp_certificate_authority_data: Base64Bytes | None = None


class AuthProvider(_Section):
    name: str
    config: OidcSettings

    @field_validator("name")
    @classmethod
    def _is_oidc(cls, name: str) -> str:
        if name != "oidc":
            raise ValueError(f"{name} is not supported, only oidc is; use an exec plugin instead")
        return name


class User(_Section):
    client_certificate: _File | None = None
    client_certificate_data: Base64Bytes | None = None
    client_key: _File | None = None
    client_key_data: Base64Bytes | None = None
    token: str = ""
    token_file: _File | None = Field(None, alias="tokenFile")
    username: str = ""
    password: str = ""
    auth_provider: AuthProvider | None = None
    plugin: Plugin | None = Field(None, alias="exec")
    as_user: str = Field("", alias="as")
    as_uid: str = ""
    as_groups: list[str] = []
    as_user_extra: dict[str, list[str]] = {}

    @model_validator(mode="after")
    def _has_no_rivals(self) -> Self:
        _at_most_one(self, "client_certificate", "client_certificate_data")
        _at_most_one(self, "client_key", "client_key_data")
        _at_most_one(self, "auth_provider", "plugin")
        _at_most_one(self, "token" if self.token else "token_file", "username" if self.username else "password")
        if self.has_certificate and not (self.client_key or self.client_key_data):
            raise ValueError("a client-certificate needs its client-key")
        return self

    @property
    def has_certificate(self) -> bool:
        return bool(self.client_certificate or self.client_certificate_data)


def _at_most_one(section: _Section, *fields: str) -> None:
    given = [str(type(section).model_fields[field].alias) for field in fields if getattr(section, field)]
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} cannot be used together")


@dataclass(frozen=True)
class Selection:
    """One context, and what it refers to."""

    name: str
    context: Context
    cluster: Cluster
    user: User
    # The file that defines the user, if any does.
    user_file: Path | None


_S = TypeVar("_S", bound=_Section)
Files = Mapping[Path, Body]


def read(paths: Sequence[Path]) -> Files:
    files: dict[Path, Body] = {}
    for path in paths:
        # An error in a stream, unlike one in a text, does not quote its line, which may hold a token.
        with path.open("rb") as stream:
            content = yaml.safe_load(stream)
        if content and not isinstance(content, dict):
            raise KubeconfigError(f"{path} is not a map of clusters, users and contexts")
        files |= {path.absolute(): content} if content else {}
    return files


def read_file(path: Path | None, setting: str) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise KubeconfigError(f"{setting}: cannot read {path}: {error.strerror}") from None


def select(files: Files, name: str | None) -> Selection:
    """The first file that sets the current context or defines a name wins."""
    if not files:
        raise KubeconfigError("it is missing or empty")
    name = name or next(filter(None, (content.get("current-context") for content in files.values())), None)
    if not name:
        raise KubeconfigError("current-context is not set; pass --context")
    context, _ = find(files, Context, name)
    cluster, _ = find(files, Cluster, context.cluster)
    # Like kubectl, go on as nobody if the user is not defined.
    is_defined = any(entries(content, "user", context.user) for content in files.values())
    user, file = find(files, User, context.user) if is_defined else (User.model_validate({}), None)
    return Selection(name, context, cluster, user, file)


def find(files: Files, model: type[_S], name: str) -> tuple[_S, Path]:
    kind = model.__name__.lower()
    for file, content in files.items():
        if not (found := entries(content, kind, name)):
            continue
        if len(found) > 1:
            raise KubeconfigError(f"{file} has several {kind}s named {name}")
        try:
            return model.model_validate(found[0].get(kind) or {}, context=file.parent), file
        except ValidationError as error:
            raise KubeconfigError(f"the {kind} {name}: {first_fault(error)}") from None
    raise KubeconfigError(f"it has no {kind} named {name}")


def entries(content: Body, kind: str, name: str) -> list[Body]:
    listed = content.get(f"{kind}s") or []
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise KubeconfigError(f"{kind}s must be a list of maps, each with a name and a {kind}")
    return [entry for entry in listed if entry.get("name") == name]


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]))
