{{- if .Values.rbac.userRoles }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: onelane-view
  labels:
    {{- include "onelane.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [onelane.dev]
    resources: [workflowruns, concurrencygroups]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: onelane-edit
  labels:
    {{- include "onelane.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [onelane.dev]
    resources: [workflowruns, concurrencygroups]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: onelane-submitter
  labels:
    {{- include "onelane.labels" . | nindent 4 }}
rules:
  - apiGroups: [onelane.dev]
    resources: [workflowruns]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [onelane.dev]
    resources: [concurrencygroups]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  {{- if .Values.savedLogs }}
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  {{- end }}
{{- end }}
