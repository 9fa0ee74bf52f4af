# Credentials that can take locks and start no pod. They need the chart's ClusterRole onelane-submitter.
# No pod can start in the namespace ci after this. If yours is in use, give this one another name.
#
#   kubectl apply -f examples/ci/access.yaml
#   kubectl create token runner -n ci --duration 720h    # for the kubeconfig that deploy.yml reads
apiVersion: v1
kind: Namespace
metadata:
  name: ci
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: no-pods
  namespace: ci
spec:
  hard: {pods: "0"} # a submitter may create runs too, and this keeps them from executing
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: runner
  namespace: ci
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: runner
  namespace: ci
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: onelane-submitter
subjects:
  - kind: ServiceAccount
    name: runner
    namespace: ci
