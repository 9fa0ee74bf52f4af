# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:56:48.212501Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:56:27Z'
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
    resourceVersion: '1386'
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
    - lastTransitionTime: '2026-12-31T13:56:42Z'
      message: Job backup is complete.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:56:42Z'
      message: Job backup is complete.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:56:27Z'
      message: Job backup is complete.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:56:42Z'
      message: Job backup is complete.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:56:42.436429Z'
    forJob:
      deadline: '2027-01-01T13:56:26Z'
      name: backup
      outcome: Complete
      selector: batch.kubernetes.io/controller-uid=52acb196-82ac-4812-aeda-7b3e4c201218
      uid: 52acb196-82ac-4812-aeda-7b3e4c201218
    grantedAt: '2026-12-31T13:56:37.414919Z'
    group: db
    message: Job backup is complete.
    observedGeneration: 1
    overview:
      duration: 3s
    phase: Succeeded
    queuedAt: '2026-12-31T13:56:27Z'
    startedAt: '2026-12-31T13:56:39Z'
    workflow: job/backup
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:56:22Z'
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
    resourceVersion: '1361'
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
    - lastTransitionTime: '2026-12-31T13:56:36Z'
      message: Job migrate is complete.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:56:36Z'
      message: Job migrate is complete.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:56:22Z'
      message: Job migrate is complete.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:56:36Z'
      message: Job migrate is complete.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:56:36.867805Z'
    forJob:
      name: migrate
      outcome: Complete
      selector: batch.kubernetes.io/controller-uid=81c5fa1d-be0d-41e9-ba7d-40885eb8050d
      uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
    grantedAt: '2026-12-31T13:56:22.907810Z'
    group: db
    message: Job migrate is complete.
    observedGeneration: 1
    overview:
      duration: 12s
    phase: Succeeded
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
    resourceVersion: '1389'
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
    idleSince: '2026-12-31T13:56:43Z'
    observedGeneration: 1
    waiting: 0
jobs:
- metadata:
    name: backup
    namespace: ordinary-job
    uid: 52acb196-82ac-4812-aeda-7b3e4c201218
    resourceVersion: '1379'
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
    conditions:
    - type: SuccessCriteriaMet
      status: 'True'
      lastProbeTime: '2026-12-31T13:56:41Z'
      lastTransitionTime: '2026-12-31T13:56:41Z'
      reason: CompletionsReached
      message: Reached expected number of succeeded pods
    - type: Complete
      status: 'True'
      lastProbeTime: '2026-12-31T13:56:41Z'
      lastTransitionTime: '2026-12-31T13:56:41Z'
      reason: CompletionsReached
      message: Reached expected number of succeeded pods
    startTime: '2026-12-31T13:56:26Z'
    completionTime: '2026-12-31T13:56:41Z'
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
    ready: 0
- metadata:
    name: migrate
    namespace: ordinary-job
    uid: 81c5fa1d-be0d-41e9-ba7d-40885eb8050d
    resourceVersion: '1355'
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
    conditions:
    - type: SuccessCriteriaMet
      status: 'True'
      lastProbeTime: '2026-12-31T13:56:36Z'
      lastTransitionTime: '2026-12-31T13:56:36Z'
      reason: CompletionsReached
      message: Reached expected number of succeeded pods
    - type: Complete
      status: 'True'
      lastProbeTime: '2026-12-31T13:56:36Z'
      lastTransitionTime: '2026-12-31T13:56:36Z'
      reason: CompletionsReached
      message: Reached expected number of succeeded pods
    startTime: '2026-12-31T13:56:20Z'
    completionTime: '2026-12-31T13:56:36Z'
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
    ready: 0
pods:
- metadata:
    name: backup-jtzvf
    generateName: backup-
    namespace: ordinary-job
    uid: f58cbb45-e03d-4e88-bd6f-5ea927c9e964
    resourceVersion: '1378'
    generation: 2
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
  spec:
    containers:
    - name: main
    nodeName: node
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:40Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:37Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:37Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:37Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:37Z'
    containerStatuses:
    - name: main
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:56:38Z'
          finishedAt: '2026-12-31T13:56:38Z'
- metadata:
    name: migrate-5s2w4
    generateName: migrate-
    namespace: ordinary-job
    uid: d97a2c41-c622-4d53-b367-e0fa2ef34c90
    resourceVersion: '1354'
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
  spec:
    containers:
    - name: main
    nodeName: node
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:35Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:23Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:34Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:34Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:56:23Z'
    containerStatuses:
    - name: main
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:56:24Z'
          finishedAt: '2026-12-31T13:56:33Z'
