"""Finds the containers that admission has added too late for a pod's steps.

All steps but the last are init containers, and injectors expect a pod's work to come after those.
"""

from onelane.api import names
from onelane.api.objects import Pod
from onelane.workload.blockers import Severity, StartBlocker

# By the first word of a container's name, the annotation that makes its injector put it first.
_SETTINGS = {
    "vault": 'vault.hashicorp.com/agent-init-first: "true"',
    "istio": 'sidecar.istio.io/nativeSidecar: "true"',
    "linkerd": (
        'config.beta.linkerd.io/proxy-enable-native-sidecar: "true" (config.alpha.linkerd.io/… before Linkerd 2.19)'
    ),
}
# As plain containers these start with the last step, so the others run outside the mesh or without a network.
_PROXIES = ("istio-proxy", "linkerd-proxy")
_ALLOW = "allow"


def late_container(pod: Pod) -> StartBlocker | None:
    if len(pod.steps) < 2 or pod.annotations.get(names.LATE_CONTAINERS_ANNOTATION) == _ALLOW:
        return None
    first = pod.steps[0]
    after = pod.containers[pod.containers.index(first) :]
    late = next((each for each in after if each.step is None and (each.is_init or each.name in _PROXIES)), None)
    if late is None:
        return None
    setting = _SETTINGS.get(late.name.partition("-")[0])
    mend = f"set {setting} in podTemplate.metadata.annotations" if setting else "have its injector put it first"
    return StartBlocker(
        Severity.FATAL,
        f"the injected container {late.name} would start only after {first.name}; {mend}, or, if the early steps do "
        f"not need it, give the pod the annotation {names.LATE_CONTAINERS_ANNOTATION}: {_ALLOW}",
    )
