# Objects as the operator of commit 2d2b9d0 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-27T06:31:57.881979Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:31:55Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: paused
    resourceVersion: '322'
    uid: 2b3e0003-ddd0-405d-9a2e-28ad9831d6f7
  spec:
    concurrency: prod
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        steps:
        - run: sleep 3600
    workflow: ship
  status:
    arrival: 296
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:55Z'
      message: 'Job main: Running in pod holder-main-0bf444f338-bgcgd.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:55Z'
      message: 'Job main: Running in pod holder-main-0bf444f338-bgcgd.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:31:55Z'
      message: 'Job main: Running in pod holder-main-0bf444f338-bgcgd.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:31:55Z'
      message: 'Job main: Running in pod holder-main-0bf444f338-bgcgd.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-27T06:31:55.483313Z'
    group: prod
    jobs:
      main:
        jobName: holder-main-0bf444f338
        message: Running in pod holder-main-0bf444f338-bgcgd.
        phase: Running
        podName: holder-main-0bf444f338-bgcgd
        podUid: 76a87272-7633-40da-ad31-4d2ad32aa8e3
        queuedAt: '2026-12-27T06:31:55.483313Z'
        startedAt: '2026-12-27T06:31:56.511274Z'
    message: 'Job main: Running in pod holder-main-0bf444f338-bgcgd.'
    observedGeneration: 1
    phase: Running
    queuedAt: '2026-12-27T06:31:55.483313Z'
    startedAt: '2026-12-27T06:31:56.511274Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:31:56Z'
    generation: 1
    name: waiter
    namespace: paused
    resourceVersion: '331'
    uid: f8c8f4bd-bfc9-4705-821e-8ef430f29cb7
  spec:
    concurrency: prod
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
    arrival: 325
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:56Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:56Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:31:56Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:31:56Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
    observedGeneration: 1
    pausedSince: '2026-12-27T06:31:57.095082Z'
    phase: Queued
    queuedAt: '2026-12-27T06:31:56.732210Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-27T06:31:55Z'
    generation: 2
    name: prod
    namespace: paused
    resourceVersion: '332'
    uid: d1c6c6a2-7393-49c3-b265-33fb4f4b28b5
  spec:
    limit: 1
    paused: true
  status:
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:55Z'
      message: Nobody starts.
      reason: Paused
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:55Z'
      message: Nobody starts.
      reason: Paused
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-27T06:31:55Z'
    observedGeneration: 2
    queue:
    - run: waiter
      since: '2026-12-27T06:31:56Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: paused
    uid: 579de697-aa08-49e3-a481-b6d9d6ef5168
    resourceVersion: '326'
    creationTimestamp: '2026-12-27T06:31:55Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"2b3e0003-ddd0-405d-9a2e-28ad9831d6f7","state":"holding","since":1798353115,"born":[1798353115.0,296]},{"run":"waiter","uid":"f8c8f4bd-bfc9-4705-821e-8ef430f29cb7","state":"waiting","since":1798353116,"born":[1798353116.0,325]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-0bf444f338-bgcgd
    generateName: holder-main-0bf444f338-
    namespace: paused
    uid: 76a87272-7633-40da-ad31-4d2ad32aa8e3
    resourceVersion: '321'
    generation: 2
    creationTimestamp: '2026-12-27T06:31:55Z'
    labels:
      batch.kubernetes.io/controller-uid: a11e5060-7cb4-4013-b122-f17f893216b1
      batch.kubernetes.io/job-name: holder-main-0bf444f338
      controller-uid: a11e5060-7cb4-4013-b122-f17f893216b1
      job-name: holder-main-0bf444f338
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: 2b3e0003-ddd0-405d-9a2e-28ad9831d6f7
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-0bf444f338
      uid: a11e5060-7cb4-4013-b122-f17f893216b1
      controller: true
      blockOwnerDeletion: true
    finalizers:
    - batch.kubernetes.io/job-tracking
  spec:
    nodeName: node
    containers:
    - name: step-1
  status:
    phase: Running
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:56Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:55Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:56Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:56Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:55Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-27T06:31:56Z'
