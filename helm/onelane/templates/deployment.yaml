{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElection.enabled) }}
{{- fail "leaderElection.enabled: without it, every replica does all the work; set replicas to 1" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "onelane.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "onelane.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "onelane.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "onelane.serviceAccountName" . | quote }}
      {{- /* A Service named onelane-http would otherwise set ONELANE_HTTP_PORT. */}}
      enableServiceLinks: false
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "onelane.selectorLabels" . | nindent 14 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "onelane.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [operator]
          env:
            {{- with .Values.namespaces }}
            - name: ONELANE_NAMESPACE
              value: {{ join "," . | quote }}
            {{- end }}
            - name: ONELANE_MAX_QUEUED_DURATION
              value: {{ .Values.dispatch.maxQueuedDuration | quote }}
            - name: ONELANE_MAX_START_DURATION
              value: {{ .Values.dispatch.maxStartDuration | quote }}
            {{- /* As text, or 0 would count as empty. */}}
            {{- with get .Values "ttlAfterFinished" | toString }}
            - name: ONELANE_TTL_AFTER_FINISHED
              value: {{ quote . }}
            {{- end }}
            - name: ONELANE_SAVED_LOGS
              value: {{ .Values.savedLogs | quote }}
            - name: ONELANE_LEADER_ELECT
              value: {{ .Values.leaderElection.enabled | quote }}
            - name: ONELANE_LEADER_ELECT_NAME
              value: {{ include "onelane.leaderLease" . | quote }}
            - name: ONELANE_HTTP_PORT
              value: {{ .Values.httpPort | quote }}
            - name: ONELANE_LOG_FORMAT
              value: {{ .Values.log.format }}
            - name: ONELANE_LOG_LEVEL
              value: {{ .Values.log.level }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.httpPort }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.securityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
