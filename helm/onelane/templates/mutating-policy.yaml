{{- /* Each release has its own, which goes with it: one that was left behind would keep labelled Jobs waiting for ever. */}}
{{- with $version := include "onelane.mutatingPolicyVersion" . }}
{{- range $.Files.Get "files/mutating-policy.yaml" | splitList "\n---\n" }}
{{- $object := fromYaml . }}
{{- $name := printf "%s.%s.%s" (include "onelane.fullname" $) $.Release.Namespace $object.metadata.name }}
{{- $_ := set $object "apiVersion" (printf "admissionregistration.k8s.io/%s" $version) }}
{{- $_ := set $object "metadata" (dict "name" $name "labels" (include "onelane.labels" $ | fromYaml)) }}
{{- if $object.spec.policyName }}
{{- $_ := set $object.spec "policyName" $name }}
{{- else if $.Values.namespaces }}
{{- $served := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" $.Values.namespaces }}
{{- $_ := set $object.spec.matchConstraints "namespaceSelector" (dict "matchExpressions" (list $served)) }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
