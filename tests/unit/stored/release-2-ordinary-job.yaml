# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:56:33.314968Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:56:27Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    labels:
      onelane.dev/for-job: backup
    name: backup-43eee443eb
    namespace: ordinary-job
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: backup
      uid: 52acb196-82ac-4812-aeda-7b3e4c201218
    resourceVersion: '1342'
    uid: 12fc535b-a96b-46d0-b0e0-391a87c9bad2
  spec:
    forJob:
      name: backup
      uid: 52acb196-82ac-4812-aeda-7b3e4c201218
  status:
    arrival: 1336
    arrivedAt: '2026-12-31T13:56:26Z'
    claim:
      cancelInProgress: false
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:56:27Z'
      message: Waiting for the group 'db'; kubectl onelane why -n ordinary-job backup-43eee443eb shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:56:27Z'
      message: Waiting for the group 'db'; kubectl onelane why -n ordinary-job backup-43eee443eb shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:56:27Z'
      message: Waiting for the group 'db'; kubectl onelane why -n ordinary-job backup-43eee443eb shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:56:27Z'
      message: Waiting for the group 'db'; kubectl onelane why -n ordinary-job backup-43eee443eb shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    forJob:
      deadline: '2027-01-01T13:56:26Z'
      name: backup
      selector: batch.kubernetes.io/controller-uid=52acb196-82ac-4812-aeda-7b3e4c201218
      uid: 52acb196-82ac-4812-aeda-7b3e4c201218
    group: db
    message: Waiting for the group 'db'; kubectl onelane why -n ordinary-job backup-43eee443eb shows who is ahead.
    observedGeneration: 1
    overview:
      since: '2026-12-31T13:56:27Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:56:27Z'
    queuedAt: '2026-12-31T13:56:27Z'
    workflow: job/backup
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:56:22Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    labels:
      onelane.dev/for-job: migrate
    name: migrate-f76b982800
    namespace: ordinary-job
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: migrate
      uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
    resourceVersion: '1335'
    uid: b512eef8-d853-444d-b6b6-d448610f2cec
  spec:
    forJob:
      name: migrate
      uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
  status:
    arrival: 1311
    arrivedAt: '2026-12-31T13:56:20Z'
    claim:
      cancelInProgress: false
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:56:22Z'
      message: Job migrate is running.
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:56:22Z'
      message: Job migrate is running.
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:56:22Z'
      message: Job migrate is running.
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:56:22Z'
      message: Job migrate is running.
      reason: Running
      status: 'False'
      type: Finished
    forJob:
      name: migrate
      selector: batch.kubernetes.io/controller-uid=81c5fa1d-be0d-41e9-ba7d-40885eb8050d
      uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
    grantedAt: '2026-12-31T13:56:22.907810Z'
    group: db
    message: Job migrate is running.
    observedGeneration: 1
    overview:
      since: '2026-12-31T13:56:22.907810Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:56:21Z'
    startedAt: '2026-12-31T13:56:25Z'
    workflow: job/migrate
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:56:23Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: db-7bdc25d1694ef984
    namespace: ordinary-job
    resourceVersion: '1346'
    uid: c00fe358-34f0-442d-8894-b35a31bb458f
  spec:
    group: db
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:56:23Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:56:23Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: db
    holder: migrate-f76b982800
    holders:
    - about: Job migrate
      kind: job
      run: migrate-f76b982800
      since: '2026-12-31T13:56:22Z'
    observedGeneration: 1
    queue:
    - about: Job backup
      kind: job
      run: backup-43eee443eb
      since: '2026-12-31T13:56:27Z'
    waiting: 1
leases:
- metadata:
    name: onelane-db-7bdc25d1694ef984
    namespace: ordinary-job
    uid: 413514ca-6fe4-415d-a95b-3f9df744d7d7
    resourceVersion: '1345'
    creationTimestamp: '2026-12-31T13:56:22Z'
    labels:
      onelane.dev/group: db-7bdc25d1694ef984
    annotations:
      onelane.dev/ledger: '{"format":2,"group":"db","entries":[{"run":"migrate-f76b982800","uid":"b512eef8-d853-444d-b6b6-d448610f2cec","state":"holding","since":1798725382,"born":[1798725380.0,1311],"work":{"kind":"job","about":"Job
        migrate","selector":"batch.kubernetes.io/controller-uid=81c5fa1d-be0d-41e9-ba7d-40885eb8050d","owner":"81c5fa1d-be0d-41e9-ba7d-40885eb8050d"}},{"run":"backup-43eee443eb","uid":"12fc535b-a96b-46d0-b0e0-391a87c9bad2","state":"waiting","since":1798725387,"born":[1798725386.0,1336],"work":{"kind":"job","about":"Job
        backup","selector":"batch.kubernetes.io/controller-uid=52acb196-82ac-4812-aeda-7b3e4c201218","owner":"52acb196-82ac-4812-aeda-7b3e4c201218"}}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: migrate-f76b982800
jobs:
- metadata:
    name: backup
    namespace: ordinary-job
    uid: 52acb196-82ac-4812-aeda-7b3e4c201218
    resourceVersion: '1340'
    generation: 1
    creationTimestamp: '2026-12-31T13:56:26Z'
    labels:
      onelane.dev/concurrency: db
    annotations:
      onelane.dev/concurrency: '{queue: max}'
  spec:
    parallelism: 1
    completions: 1
    activeDeadlineSeconds: 86400
    backoffLimit: 0
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 52acb196-82ac-4812-aeda-7b3e4c201218
    manualSelector: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 52acb196-82ac-4812-aeda-7b3e4c201218
          batch.kubernetes.io/job-name: backup
          controller-uid: 52acb196-82ac-4812-aeda-7b3e4c201218
          job-name: backup
      spec:
        containers:
        - name: main
          image: busybox:1.37
          command:
          - sh
          - -c
          - 'true'
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
        restartPolicy: Never
        terminationGracePeriodSeconds: 30
        dnsPolicy: ClusterFirst
        securityContext: {}
        schedulerName: default-scheduler
        schedulingGates:
        - name: onelane.dev/concurrency
    completionMode: NonIndexed
    suspend: false
    podReplacementPolicy: TerminatingOrFailed
  status:
    startTime: '2026-12-31T13:56:26Z'
    active: 1
    terminating: 0
    uncountedTerminatedPods: {}
    ready: 0
- metadata:
    name: migrate
    namespace: ordinary-job
    uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
    resourceVersion: '1334'
    generation: 1
    creationTimestamp: '2026-12-31T13:56:20Z'
    labels:
      onelane.dev/concurrency: db
  spec:
    parallelism: 1
    completions: 1
    backoffLimit: 0
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
    manualSelector: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
          batch.kubernetes.io/job-name: migrate
          controller-uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
          job-name: migrate
      spec:
        containers:
        - name: main
          image: busybox:1.37
          command:
          - sh
          - -c
          - until [ -e /tmp/done ]; do sleep 0.1; done
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
        restartPolicy: Never
        terminationGracePeriodSeconds: 30
        dnsPolicy: ClusterFirst
        securityContext: {}
        schedulerName: default-scheduler
        schedulingGates:
        - name: onelane.dev/concurrency
    completionMode: NonIndexed
    suspend: false
    podReplacementPolicy: TerminatingOrFailed
  status:
    startTime: '2026-12-31T13:56:20Z'
    active: 1
    terminating: 0
    uncountedTerminatedPods: {}
    ready: 1
pods:
- metadata:
    name: backup-jtzvf
    generateName: backup-
    namespace: ordinary-job
    uid: f58cbb45-e03d-4e88-bd6f-5ea927c9e964
    resourceVersion: '1338'
    generation: 1
    creationTimestamp: '2026-12-31T13:56:26Z'
    labels:
      batch.kubernetes.io/controller-uid: 52acb196-82ac-4812-aeda-7b3e4c201218
      batch.kubernetes.io/job-name: backup
      controller-uid: 52acb196-82ac-4812-aeda-7b3e4c201218
      job-name: backup
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: backup
      uid: 52acb196-82ac-4812-aeda-7b3e4c201218
      controller: true
      blockOwnerDeletion: true
    finalizers:
    - batch.kubernetes.io/job-tracking
  spec:
    schedulingGates:
    - name: onelane.dev/concurrency
    containers:
    - name: main
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:26Z'
      reason: SchedulingGated
      message: Scheduling is blocked due to non-empty scheduling gates
- metadata:
    name: migrate-5s2w4
    generateName: migrate-
    namespace: ordinary-job
    uid: d97a2c41-c622-4d53-b367-e0fa2ef34c90
    resourceVersion: '1332'
    generation: 2
    creationTimestamp: '2026-12-31T13:56:20Z'
    labels:
      batch.kubernetes.io/controller-uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
      batch.kubernetes.io/job-name: migrate
      controller-uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
      job-name: migrate
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: migrate
      uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
      controller: true
      blockOwnerDeletion: true
    finalizers:
    - batch.kubernetes.io/job-tracking
  spec:
    containers:
    - name: main
    nodeName: node
  status:
    phase: Running
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:25Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:23Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:25Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:25Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:23Z'
    containerStatuses:
    - name: main
      state:
        running:
          startedAt: '2026-12-31T13:56:24Z'
