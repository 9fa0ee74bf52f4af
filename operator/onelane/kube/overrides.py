"""What a command's flags change about a login. Importing this does not load the client."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Overrides:
    # Each of these three replaces the kubeconfig's own setting, if it is given.
    as_user: str = ""
    as_groups: tuple[str, ...] = ()
    as_uid: str = ""
    # In seconds, and 0 for no limit. None leaves the default.
    request_timeout: float | None = None
    # Whether a credential plugin may use the terminal.
    may_prompt: bool = True


NO_OVERRIDES = Overrides()
