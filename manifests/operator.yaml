# Written by `make generate`; change its source in helm/onelane/.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: onelane
  namespace: onelane
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: onelane
      app.kubernetes.io/instance: onelane
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: onelane
  namespace: onelane
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/name: onelane
    app.kubernetes.io/version: 0.1.0
  name: onelane-operator
rules:
- apiGroups:
  - onelane.dev
  resources:
  - workflowruns
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - onelane.dev
  resources:
  - concurrencygroups
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - onelane.dev
  resources:
  - workflowruns/status
  - concurrencygroups/status
  verbs:
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - list
  - create
- apiGroups:
  - ''
  resources:
  - persistentvolumeclaims
  verbs:
  - get
- apiGroups:
  - ''
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - ''
  resources:
  - configmaps
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: onelane-view
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
- apiGroups:
  - onelane.dev
  resources:
  - workflowruns
  - concurrencygroups
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: onelane-edit
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
- apiGroups:
  - onelane.dev
  resources:
  - workflowruns
  - concurrencygroups
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: onelane-submitter
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
rules:
- apiGroups:
  - onelane.dev
  resources:
  - workflowruns
  verbs:
  - get
  - list
  - watch
  - create
  - patch
- apiGroups:
  - onelane.dev
  resources:
  - concurrencygroups
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - pods
  - events
  verbs:
  - get
  - list
- apiGroups:
  - ''
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - ''
  resources:
  - configmaps
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/name: onelane
    app.kubernetes.io/version: 0.1.0
  name: onelane-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: onelane-operator
subjects:
- kind: ServiceAccount
  name: onelane
  namespace: onelane
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/name: onelane
    app.kubernetes.io/version: 0.1.0
  name: onelane-election
  namespace: onelane
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  resourceNames:
  - onelane-leader
  verbs:
  - get
  - update
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/name: onelane
    app.kubernetes.io/version: 0.1.0
  name: onelane-election
  namespace: onelane
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: onelane-election
subjects:
- kind: ServiceAccount
  name: onelane
  namespace: onelane
---
apiVersion: v1
kind: Service
metadata:
  name: onelane
  namespace: onelane
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
  ports:
  - name: http
    port: 8080
    targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: onelane
  namespace: onelane
  labels:
    app.kubernetes.io/name: onelane
    app.kubernetes.io/instance: onelane
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: onelane
      app.kubernetes.io/instance: onelane
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: onelane
        app.kubernetes.io/name: onelane
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: onelane
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys:
        - pod-template-hash
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: onelane
            app.kubernetes.io/instance: onelane
      containers:
      - name: operator
        image: onelane:dev
        imagePullPolicy: IfNotPresent
        args:
        - operator
        env:
        - name: ONELANE_MAX_QUEUED_DURATION
          value: 3h
        - name: ONELANE_MAX_START_DURATION
          value: 5m
        - name: ONELANE_SAVED_LOGS
          value: 'true'
        - name: ONELANE_LEADER_ELECT
          value: 'true'
        - name: ONELANE_LEADER_ELECT_NAME
          value: onelane-leader
        - name: ONELANE_HTTP_PORT
          value: '8080'
        - name: ONELANE_LOG_FORMAT
          value: json
        - name: ONELANE_LOG_LEVEL
          value: info
        ports:
        - name: http
          containerPort: 8080
        startupProbe:
          httpGet:
            path: /healthz
            port: http
          periodSeconds: 2
          timeoutSeconds: 5
          failureThreshold: 60
        livenessProbe:
          httpGet:
            path: /healthz
            port: http
          periodSeconds: 10
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 50m
            memory: 130Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
