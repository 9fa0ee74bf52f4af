from onelane.kube import kinds

_KINDS = (kinds.RUNS, kinds.GROUPS, kinds.JOBS, kinds.PODS, kinds.CONFIG_MAPS)
_API_GROUPS = {kind.plural: kind.group for kind in _KINDS} | {"secrets": ""}


def may(space, user, request):
    """Asks the API server's authorizer about a request such as "get pods/log" in this namespace."""
    verb, target = request.split()
    resource, _, subresource = target.partition("/")
    attributes = {"verb": verb, "group": _API_GROUPS[resource], "resource": resource, "subresource": subresource}
    review = {"spec": {"user": user, "resourceAttributes": attributes | {"namespace": space.namespace}}}
    return space.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"]
