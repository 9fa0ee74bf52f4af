"""An old commit never follows a newer one. The ledger remembers a job's grant for as long as an older run may come."""

from collections.abc import Callable, Iterable

from onelane.api.ledger import Arrival, Entry, Grant

_BYTES_PER_GRANT = 120


def grants_of(holders: Iterable[Entry]) -> list[Grant]:
    return [Grant(each.run, each.born, each.lineage, each.commit) for each in holders if each.lineage and each.commit]


def outdates(grant: Grant, commit: str | None, born: Arrival) -> bool:
    """For a run that has the grant's job."""
    return commit not in (None, grant.commit) and born < grant.born


def to_remember(grants: Iterable[Grant], is_needed: Callable[[Grant], bool], spare_bytes: int) -> tuple[Grant, ...]:
    """The newest grant of each lineage and, for an old run of that very commit, the newest of another commit."""
    kept: list[Grant] = []
    commits: dict[str, list[str]] = {}
    for grant in sorted(set(grants), key=lambda grant: (grant.born, grant.run, grant.lineage), reverse=True):
        seen = commits.setdefault(grant.lineage, [])
        if len(seen) < 2 and grant.commit not in seen and is_needed(grant):
            seen.append(grant.commit)
            spare_bytes -= _BYTES_PER_GRANT + len(grant.run)
            kept += [grant] if spare_bytes >= 0 else []
    return tuple(kept)
