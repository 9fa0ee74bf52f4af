"""The headers with which a request acts as another user."""

from urllib.parse import quote

from onelane.kube.kubeconfig import KubeconfigError, User
from onelane.kube.overrides import Overrides

# What the name of a header may hold besides letters and digits. The server decodes the rest.
_NAME_MARKS = "!#$&'*+-.^_`|~"


def impersonation_headers(user: User, overrides: Overrides) -> list[tuple[str, str]]:
    name, uid = overrides.as_user or user.as_user, overrides.as_uid or user.as_uid
    settings = [
        ("as", "User", [name] if name else []),
        ("as-uid", "Uid", [uid] if uid else []),
        ("as-groups", "Group", overrides.as_groups or user.as_groups),
        *(("as-user-extra", f"Extra-{quote(key, _NAME_MARKS)}", each) for key, each in user.as_user_extra.items()),
    ]
    for setting, _, values in settings:
        if values and not name:
            raise KubeconfigError(f"{setting} needs a user to act as; set as, or pass --as")
        if not all(value.isprintable() for value in values):
            raise KubeconfigError(f"{setting} must be one line of text")
    return [(f"Impersonate-{header}", value) for _, header, values in settings for value in values]
