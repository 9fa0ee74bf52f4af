"""What `why -o json` has beside its words."""

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.group import MemberRef
from onelane.api.objects import GroupObject
from onelane.cli.reports import attempts, stand_ins
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.standing import Standing
from onelane.cli.reports.why import chain, legs, line
from onelane.cli.reports.why.causes import Cause
from onelane.cli.reports.why.facts import Facts, Scene
from onelane.client.states import is_waiting


def of_run(facts: Facts, cause: Cause) -> dict[str, Json]:
    run, last = facts.run, facts.last_lines
    return {
        "run": run.name,
        "job": facts.focus,
        "namespace": run.namespace,
        "kind": str(run.kind),
        "about": stand_ins.about(run),
        **run.status.model_dump(mode="json", by_alias=True, include={"phase", "reason", "canceled_by"}),
        **_cause(cause, facts),
        "groups": groups_of(facts),
        "earlierAttempts": [each.to_json() for each in attempts.earlier(facts.jobs)],
        "legs": [legs.to_json(key, job) for key, job in facts.jobs.items() if names.is_leg(key)],
        "lastLines": {"job": last.job, "step": last.step, "lines": list(last.lines)} if last else None,
        "promotion": run.status.promotion.to_json() if run.status.promotion else None,
        "cancels": cancels_of(facts),
    }


def of_group(view: GroupView, cause: Cause, scene: Scene) -> dict[str, Json]:
    return {
        "group": view.name.title,
        "namespace": view.name.namespace,
        "kind": "group",
        **_cause(cause, scene),
        "ruledBy": view.declaration.name if view.declaration and not view.declaration.automatic else None,
        "limit": view.policy.limit,
        "free": view.free,
        "protected": view.policy.protected,
        "pauses": [_pause(each) for each in view.pausing],
        "holders": [each.to_json() | {"kind": str(each.kind)} for each in view.holders],
        "queue": [each.to_json() | {"kind": str(each.kind)} for each in view.queue],
    }


def _cause(cause: Cause, scene: Scene) -> dict[str, Json]:
    unanswered = [{"what": what, "since": since and since.isoformat()} for what, _, since in scene.unanswered]
    return {"cause": str(cause.code), "unanswered": unanswered}


def groups_of(facts: Facts) -> list[Json]:
    return [_where(each) | _own(each) | _group(each, facts) | _chain(each, facts) for each in facts.standings]


def cancels_of(facts: Facts) -> list[Json]:
    run = facts.run
    return [{"job": job, **note.to_json()} for job, note in run.cancel_notes.items() if job or run.cancel]


def _where(standing: Standing) -> dict[str, Json]:
    return {"job": standing.job, **_name(standing)}


def _name(standing: Standing) -> dict[str, Json]:
    return {"group": standing.group, "namespace": standing.home}


def _own(standing: Standing) -> dict[str, Json]:
    template, values = standing.derivation or (None, {})
    is_unknown = is_waiting(standing.member) and standing.is_one_of_several and not standing.view.is_visible
    return {
        "visible": standing.view.is_visible,
        "queue": standing.queue and str(standing.queue),
        "template": template,
        "values": values,
        "waiting": is_waiting(standing.member),
        "heldBack": standing.is_held_back,
        **standing.member.model_dump(mode="json", by_alias=True, include={"queue_deadline", "paused_since"}),
        "canceledBy": standing.canceled_by,
        "refused": standing.has_refused,
        "held": None if is_unknown else standing.is_held,
        "waitsFor": _name(standing.waits_for) if standing.waits_for else None,
        "weight": standing.claim.weight,
        "priority": standing.claim.priority,
        "promotion": standing.promotion.to_json() if standing.promotion else None,
    }


def _group(standing: Standing, facts: Facts) -> dict[str, Json]:
    view = standing.view

    def member(ref: MemberRef) -> dict[str, Json]:
        promotion, other = view.promotion_of(ref), line.waits_elsewhere(ref, standing, facts)
        more = {"promotion": promotion and promotion.to_json(), "waitsFor": other and _name(other)}
        return ref.to_json() | {"kind": str(ref.kind)} | {key: value for key, value in more.items() if value}

    lists = {"holders": standing.holders, "ahead": standing.ahead, "behind": standing.behind}
    keeper = line.keeper(standing, facts)
    return {
        **{name: [member(each) for each in refs] for name, refs in lists.items()},
        "limit": view.policy.limit if view.is_visible else None,
        "free": view.free if view.is_visible else None,
        "keptFor": member(keeper) if keeper else None,
        "pattern": view.pattern.title if view.pattern else None,
        "pauses": [_pause(each) for each in view.pausing],
    }


def _pause(pausing: GroupObject) -> dict[str, Json]:
    note = pausing.last_change.to_json() if pausing.last_change else {}
    return {"object": pausing.name, **{key: note.get(key) for key in ("user", "reason", "time")}}


def _chain(standing: Standing, facts: Facts) -> dict[str, Json]:
    found = chain.follow(standing, facts)
    links: list[Json] = [
        {
            "holder": {"run": holder.run, "job": holder.job, "namespace": holder.namespace},
            **_where(waiter),
            "pauses": [_pause(each) for each in waiter.view.pausing],
        }
        for holder, waiter in (found.links if found else ())
    ]
    return {"chain": links, "chainEnd": str(found.end(facts)) if found else None}
