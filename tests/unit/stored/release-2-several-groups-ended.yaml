# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:55:06.414652Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:54:44Z'
    generation: 1
    name: holder
    namespace: several-groups
    resourceVersion: '1185'
    uid: a9a8be0a-38a5-44a4-bfcb-0946d2dbbb30
  spec:
    concurrency:
      group: gpus
      weight: all
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        steps:
        - run: until [ -e /tmp/done ]; do sleep 0.1; done
    workflow: ship
  status:
    arrival: 1132
    claim:
      cancelInProgress: false
      queue: single
      weight: all
    conditions:
    - lastTransitionTime: '2026-12-31T13:54:56Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:56Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:54:56Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:54:56.495212Z'
    grantedAt: '2026-12-31T13:54:45.934140Z'
    group: gpus
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:54:56.495212Z'
        jobName: holder-main-c76d73bf4a
        message: All steps succeeded.
        phase: Succeeded
        podName: holder-main-c76d73bf4a-kj4qj
        podUid: a4fe6523-5fc8-412e-84c0-75585ce17a99
        queuedAt: '2026-12-31T13:54:45.934140Z'
        startedAt: '2026-12-31T13:54:48Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 8s
      jobs: 1/1
    phase: Succeeded
    queuedAt: '2026-12-31T13:54:45Z'
    startedAt: '2026-12-31T13:54:48Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:54:48Z'
    generation: 1
    name: waiter
    namespace: several-groups
    resourceVersion: '1218'
    uid: e077d332-e1bc-4f62-ae9b-8c8694eb3790
  spec:
    concurrency:
    - db
    - group: gpus
      weight: 2
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        steps:
        - run: 'true'
    workflow: ship
  status:
    arrival: 1159
    claim:
      cancelInProgress: false
      queue: single
    claims:
    - cancelInProgress: false
      queue: single
    - cancelInProgress: false
      queue: single
      weight: 2
    conditions:
    - lastTransitionTime: '2026-12-31T13:55:00Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:55:00Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:48Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:55:00Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:55:00.557286Z'
    grantedAt: '2026-12-31T13:54:56.978978Z'
    group: db
    groups:
    - db
    - gpus
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:55:00.557286Z'
        jobName: waiter-main-9cfa3cc5f7
        message: All steps succeeded.
        phase: Succeeded
        podName: waiter-main-9cfa3cc5f7-tfzsc
        podUid: 1d094a1c-b96f-4819-a73d-7113b0d147f0
        queuedAt: '2026-12-31T13:54:56.978978Z'
        startedAt: '2026-12-31T13:54:59.609826Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 1s
      jobs: 1/1
    pauseEndedAt: '2026-12-31T13:54:49.740882Z'
    pauseStartedAt: '2026-12-31T13:54:49.601046Z'
    pausedSeconds: 0.139836
    phase: Succeeded
    queuedAt: '2026-12-31T13:54:48.813544Z'
    startedAt: '2026-12-31T13:54:59.609826Z'
    ticket: 1
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:54:44Z'
    generation: 1
    name: db
    namespace: several-groups
    resourceVersion: '1225'
    uid: e049f4cf-5d6f-4284-8ff2-34931753cfc8
  spec:
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: db
    idleSince: '2026-12-31T13:55:01Z'
    observedGeneration: 1
    waiting: 0
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:54:44Z'
    generation: 3
    name: gpus
    namespace: several-groups
    resourceVersion: '1224'
    uid: 66788f7d-b1a6-4657-95b1-2dc3f46b57d2
  spec:
    limit: 2
    paused: false
    queue: max
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: gpus
    idleSince: '2026-12-31T13:55:01Z'
    observedGeneration: 3
    waiting: 0
pods:
- metadata:
    name: holder-main-c76d73bf4a-kj4qj
    generateName: holder-main-c76d73bf4a-
    namespace: several-groups
    uid: a4fe6523-5fc8-412e-84c0-75585ce17a99
    resourceVersion: '1205'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:46Z'
    labels:
      batch.kubernetes.io/controller-uid: c5f29317-26df-4f14-94f8-f0fdab67606d
      batch.kubernetes.io/job-name: holder-main-c76d73bf4a
      controller-uid: c5f29317-26df-4f14-94f8-f0fdab67606d
      job-name: holder-main-c76d73bf4a
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: a9a8be0a-38a5-44a4-bfcb-0946d2dbbb30
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-c76d73bf4a
      uid: c5f29317-26df-4f14-94f8-f0fdab67606d
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1
    nodeName: node
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:58Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:46Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:56Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:56Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:46Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:54:47Z'
          finishedAt: '2026-12-31T13:54:56Z'
- metadata:
    name: waiter-main-9cfa3cc5f7-tfzsc
    generateName: waiter-main-9cfa3cc5f7-
    namespace: several-groups
    uid: 1d094a1c-b96f-4819-a73d-7113b0d147f0
    resourceVersion: '1228'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:57Z'
    labels:
      batch.kubernetes.io/controller-uid: 454c3cf0-a02e-4601-9c00-f9e36b5df61a
      batch.kubernetes.io/job-name: waiter-main-9cfa3cc5f7
      controller-uid: 454c3cf0-a02e-4601-9c00-f9e36b5df61a
      job-name: waiter-main-9cfa3cc5f7
      onelane.dev/job: main
      onelane.dev/run: waiter
      onelane.dev/run-uid: e077d332-e1bc-4f62-ae9b-8c8694eb3790
    annotations:
      onelane.dev/run: waiter
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: waiter-main-9cfa3cc5f7
      uid: 454c3cf0-a02e-4601-9c00-f9e36b5df61a
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1
    nodeName: node
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:01Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:57Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:00Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:00Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:57Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:54:59Z'
          finishedAt: '2026-12-31T13:54:59Z'
