apiVersion: v1
kind: Service
metadata:
  {{- include "onelane.metadata" . | nindent 2 }}
spec:
  {{- /* Headless: each replica has figures of its own, so none may hide behind a shared address. */}}
  clusterIP: None
  selector:
    {{- include "onelane.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.httpPort }}
      targetPort: http
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "onelane.metadataWith" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "onelane.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "onelane.metadataWith" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- include "onelane.alerts" . | nindent 2 }}
{{- end }}
{{- if (.Values.grafanaDashboard).enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $metadata := include "onelane.metadataWith" (list . .Values.grafanaDashboard.labels) | fromYaml }}
  {{- $_ := set $metadata "name" (printf "%s-dashboard" $metadata.name) }}
  {{- $_ = set $metadata "namespace" (.Values.grafanaDashboard.namespace | default $metadata.namespace) }}
  {{- $_ = set $metadata "annotations" (.Values.grafanaDashboard.annotations | default dict) }}
  {{- toYaml $metadata | nindent 2 }}
data:
  onelane.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
