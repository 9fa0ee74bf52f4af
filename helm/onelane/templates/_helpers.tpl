{{/* Short enough for a suffix within the 63 characters of a Service's name. */}}
{{- define "onelane.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-onelane" .Release.Name) (contains "onelane" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "onelane.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (include "onelane.fullname" .) -}}
{{- end }}

{{- define "onelane.leaderLease" -}}
{{ include "onelane.fullname" . }}-leader
{{- end }}

{{- define "onelane.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag }}{{ end }}
{{- end -}}
{{- end }}

{{- define "onelane.selectorLabels" -}}
app.kubernetes.io/name: onelane
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "onelane.labels" -}}
{{ include "onelane.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object in the release's namespace. */}}
{{- define "onelane.metadata" -}}
name: {{ include "onelane.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "onelane.labels" . | nindent 2 }}
{{- end }}

{{/* The same with more labels, given a list of the root and those labels. */}}
{{- define "onelane.metadataWith" -}}
{{- mergeOverwrite (include "onelane.metadata" (first .) | fromYaml) (dict "labels" (last . | default dict)) | toYaml -}}
{{- end }}

{{/* Empty for none. It asks for the kind, since `helm template` claims every version that Helm was built with. */}}
{{- define "onelane.mutatingPolicyVersion" -}}
{{- $served := .Capabilities.APIVersions -}}
{{- if ne .Values.mutatingPolicy "auto" -}}
{{- ternary "" .Values.mutatingPolicy (eq .Values.mutatingPolicy "none") -}}
{{- else if $served.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" -}}
v1
{{- else if $served.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
v1beta1
{{- end -}}
{{- end }}
