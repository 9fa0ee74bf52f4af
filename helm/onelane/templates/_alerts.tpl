{{/* files/alerts.yaml with the thresholds from the values. That file is no template, so that Prometheus can read it. */}}
{{- define "onelane.alerts" -}}
{{- $thresholds := .Values.prometheusRule.thresholds | default dict -}}
{{- $keys := dict "OnelaneLongWait" "waiting" "OnelaneGroupWaitTooLong" "waiting" -}}
{{- $keys = merge $keys (dict "OnelaneGroupHeldTooLong" "held" "OnelaneGroupPausedTooLong" "paused") -}}
{{- $file := .Files.Get "files/alerts.yaml" | fromYaml -}}
{{- range $group := $file.groups -}}
  {{- $rules := list -}}
  {{- range $rule := $group.rules -}}
    {{- $key := get $keys $rule.alert -}}
    {{- $threshold := get $thresholds $key | toString -}}
    {{- $seconds := include "onelane.seconds" ($threshold | default "0") -}}
    {{- if and $threshold (eq $key "paused") -}}
      {{- $_ := set $rule "for" $threshold -}}
    {{- else if $threshold -}}
      {{- $_ := set $rule "expr" (regexReplaceAll `[0-9]+(\s*)$` $rule.expr (print $seconds "${1}")) -}}
    {{- end -}}
    {{- if not (and $threshold (eq $seconds "0")) -}}
      {{- $rules = append $rules $rule -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $group "rules" $rules -}}
{{- end -}}
{{- toYaml $file -}}
{{- end }}

{{/* A duration in seconds. Helm 3 can parse one only to add it to a date. */}}
{{- define "onelane.seconds" -}}
{{- toDate "2006-01-02Z07" "1970-01-01Z" | mustDateModify . | unixEpoch -}}
{{- end }}
