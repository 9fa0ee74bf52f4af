# No image is published. The default is the one that `make image` builds.
image:
  repository: onelane
  tag: dev
  # Takes the place of the tag, as sha256:...
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The namespaces to serve, which must exist. The operator then gets a Role in each, and no ClusterRole.
# Empty for the whole cluster.
namespaces: []

# A duration is written as 90s, 1h30m or 0. The units are h, m, s, ms, us and ns, and a day is 24h.
dispatch:
  # How long a run or job may wait to start, unless its group says otherwise. 0 for no limit.
  maxQueuedDuration: 3h
  # How long a fault, such as an image that cannot be pulled, may keep a pod from starting. 0 for no limit.
  maxStartDuration: 5m

# Delete runs this long after they end, unless they set a time of their own. Empty keeps them.
ttlAfterFinished: ""

# Save the last 64 KiB of the logs of each job that fails or whose pod is deleted, in a ConfigMap owned by the run.
# It lets the operator read pods' logs and create ConfigMaps, and lets onelane-submitter get ConfigMaps.
savedLogs: true

log:
  # json or text
  format: json
  # debug, info or warning
  level: info

# Serves /healthz, /readyz and /metrics.
httpPort: 8080

replicas: 2
leaderElection:
  # One replica works and the others stand by. Without it, replicas must be 1.
  enabled: true
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

resources:
  requests:
    cpu: 50m
    memory: 130Mi
  limits:
    memory: 256Mi

crds:
  # Install and upgrade the CRDs. They stay after an uninstall. Only one release in a cluster can own them.
  install: true
  # Along with them, the policies that refuse a bad concurrency block, and a labelled Job without its gate.
  admissionPolicy: true

# The MutatingAdmissionPolicy that adds the gate to labelled Jobs, so that the label alone is enough.
# auto installs it where the cluster serves it, which `helm template` cannot see. v1 or v1beta1 forces it; none omits it.
mutatingPolicy: auto

rbac:
  # The operator's own roles and bindings.
  create: true
  # The ClusterRoles onelane-view, onelane-edit and onelane-submitter. Only one release in a cluster can own them.
  userRoles: true

serviceAccount:
  create: true
  # Default: the Deployment's name.
  name: ""
  annotations: {}

# These two need the Prometheus Operator's CRDs. The labels are those by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
  # How long is too long, as in 90m or 1h30m. 0 leaves the alert out.
  thresholds:
    # For one member to hold a declared group, or a group of a pattern.
    held: 1h
    # For a member to wait for any group. Time that is lost to a pause does not count.
    waiting: 1h
    # For any group to stay paused.
    paused: 24h

# A ConfigMap with the dashboard, for Grafana's sidecar. The labels are those by which the sidecar selects it.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
  # Where the sidecar looks. Default: the release's namespace.
  namespace: ""

# Together they satisfy Pod Security "restricted". Where the platform assigns users, set the two ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podLabels: {}
podAnnotations: {}
extraEnv: []
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Default: on different nodes where possible.
topologySpreadConstraints: []

# The name of the Deployment and of what goes with it. Default: from the release's name.
fullnameOverride: ""
