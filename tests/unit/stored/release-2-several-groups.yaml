# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:54:55.353212Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:54:44Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: several-groups
    resourceVersion: '1157'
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
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: 'Job main: Running in pod holder-main-c76d73bf4a-kj4qj.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: 'Job main: Running in pod holder-main-c76d73bf4a-kj4qj.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: 'Job main: Running in pod holder-main-c76d73bf4a-kj4qj.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:54:45Z'
      message: 'Job main: Running in pod holder-main-c76d73bf4a-kj4qj.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:54:45.934140Z'
    group: gpus
    jobs:
      main:
        jobName: holder-main-c76d73bf4a
        message: Running in pod holder-main-c76d73bf4a-kj4qj.
        phase: Running
        podName: holder-main-c76d73bf4a-kj4qj
        podUid: a4fe6523-5fc8-412e-84c0-75585ce17a99
        queuedAt: '2026-12-31T13:54:45.934140Z'
        startedAt: '2026-12-31T13:54:48Z'
    message: 'Job main: Running in pod holder-main-c76d73bf4a-kj4qj.'
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:54:45.934140Z'
      turn: Holding
    phase: Running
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
    resourceVersion: '1176'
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
    - lastTransitionTime: '2026-12-31T13:54:48Z'
      message: Waiting for the groups 'db' and 'gpus'; kubectl onelane why -n several-groups waiter shows which are missing.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:48Z'
      message: Waiting for the groups 'db' and 'gpus'; kubectl onelane why -n several-groups waiter shows which are missing.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:48Z'
      message: Waiting for the groups 'db' and 'gpus'; kubectl onelane why -n several-groups waiter shows which are missing.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:54:48Z'
      message: Waiting for the groups 'db' and 'gpus'; kubectl onelane why -n several-groups waiter shows which are missing.
      reason: Queued
      status: 'False'
      type: Finished
    group: db
    groups:
    - db
    - gpus
    jobs:
      main:
        phase: Pending
    message: Waiting for the groups 'db' and 'gpus'; kubectl onelane why -n several-groups waiter shows which are missing.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:54:48.813544Z'
      turn: Waiting
    pauseEndedAt: '2026-12-31T13:54:49.740882Z'
    pauseStartedAt: '2026-12-31T13:54:49.601046Z'
    pausedSeconds: 0.139836
    phase: Queued
    queueDeadline: '2026-12-31T16:54:48.953380Z'
    queuedAt: '2026-12-31T13:54:48.813544Z'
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
    resourceVersion: '1171'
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
    holder: waiter
    holders:
    - run: waiter
      several: true
      since: '2026-12-31T13:54:49Z'
    observedGeneration: 1
    waiting: 0
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:54:44Z'
    generation: 3
    name: gpus
    namespace: several-groups
    resourceVersion: '1178'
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
    holder: holder
    holders:
    - run: holder
      since: '2026-12-31T13:54:45Z'
      weight: all
    observedGeneration: 3
    queue:
    - run: waiter
      several: true
      since: '2026-12-31T13:54:48Z'
      weight: 2
    waiting: 1
leases:
- metadata:
    name: onelane-db-7bdc25d1694ef984
    namespace: several-groups
    uid: c0250082-83c8-4a39-8348-e11f661a0a15
    resourceVersion: '1177'
    creationTimestamp: '2026-12-31T13:54:48Z'
    labels:
      onelane.dev/group: db-7bdc25d1694ef984
    annotations:
      onelane.dev/ledger: '{"format":2,"group":"db","entries":[{"run":"waiter","uid":"e077d332-e1bc-4f62-ae9b-8c8694eb3790","state":"holding","since":1798725289,"born":[1798725288.0,1159],"several":true,"ticket":1}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: waiter
- metadata:
    name: onelane-gpus-c6bdb678aeb8d845
    namespace: several-groups
    uid: 63834024-3148-44f1-bfb3-01cc1d1c3a10
    resourceVersion: '1168'
    creationTimestamp: '2026-12-31T13:54:45Z'
    labels:
      onelane.dev/group: gpus-c6bdb678aeb8d845
    annotations:
      onelane.dev/ledger: '{"format":2,"group":"gpus","entries":[{"run":"holder","uid":"a9a8be0a-38a5-44a4-bfcb-0946d2dbbb30","state":"holding","since":1798725285,"born":[1798725284.0,1132],"weight":"all"},{"run":"waiter","uid":"e077d332-e1bc-4f62-ae9b-8c8694eb3790","state":"waiting","since":1798725288,"born":[1798725288.0,1159],"weight":2,"several":true}],"limit":2}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-c76d73bf4a-kj4qj
    generateName: holder-main-c76d73bf4a-
    namespace: several-groups
    uid: a4fe6523-5fc8-412e-84c0-75585ce17a99
    resourceVersion: '1156'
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
    finalizers:
    - batch.kubernetes.io/job-tracking
  spec:
    containers:
    - name: step-1
    nodeName: node
  status:
    phase: Running
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:48Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:46Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:48Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:48Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:46Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:54:47Z'
