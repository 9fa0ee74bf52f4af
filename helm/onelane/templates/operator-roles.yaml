{{- define "onelane.operatorRules" -}}
- apiGroups: [onelane.dev]
  resources: [workflowruns]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [onelane.dev]
  resources: [concurrencygroups]
  verbs: [get, list, watch, create, delete]
- apiGroups: [onelane.dev]
  resources: [workflowruns/status, concurrencygroups/status]
  verbs: [patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [list, create]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get]
{{- if .Values.savedLogs }}
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
{{- end }}
{{- end }}

{{- define "onelane.electionRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "onelane.leaderLease" . | quote }}]
  verbs: [get, update]
{{- /* RBAC cannot limit a create to one name. */}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
{{- end }}

{{- /* A role and its binding to the operator: in a namespace, or cluster-wide if that is empty. */}}
{{- define "onelane.grant" }}
{{- $role := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $name := printf "%s-%s" (include "onelane.fullname" .root) .purpose }}
{{- $metadata := dict "name" $name "labels" (include "onelane.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- include (printf "onelane.%sRules" .purpose) .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $role }}
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "onelane.serviceAccountName" .root | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{- if .Values.rbac.create }}
{{- range .Values.namespaces | default (list "") }}
{{- include "onelane.grant" (dict "root" $ "purpose" "operator" "namespace" .) }}
{{- end }}
{{- if .Values.leaderElection.enabled }}
{{- include "onelane.grant" (dict "root" $ "purpose" "election" "namespace" .Release.Namespace) }}
{{- end }}
{{- end }}
