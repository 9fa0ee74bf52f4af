"""Members from other namespaces: who may join, and what the others are told."""

from onelane.api.fields import quoted
from onelane.api.group import Policy
from onelane.api.status import Reason, Stop
from onelane.groups.policy import UNREADABLE_POLICY


def bars(policy: Policy, guest: str | None) -> bool:
    """`guest` is None for the group's own namespace. A policy that cannot be read turns nobody away."""
    return guest is not None and guest not in policy.allowed_namespaces and policy is not UNREADABLE_POLICY


def not_listed(group: str | None, home: str | None, guest: str) -> Stop:
    """The words are the same whether the group exists or not, which a stranger has no right to know."""
    cause = f"the group {quoted(group)} of the namespace {home} does not list {guest} in its allowedNamespaces"
    return Stop(reason=Reason.NAMESPACE_NOT_ALLOWED, message=f"concurrency.namespace: {cause}.")


def not_served(group: str | None, home: str, guest: str) -> Stop:
    cause = (
        f"the group {quoted(group)} is in the namespace {home}, which the Onelane release for {guest} does not serve"
    )
    return Stop(reason=Reason.NAMESPACE_NOT_ALLOWED, message=f"concurrency.namespace: {cause}; one must serve both.")
