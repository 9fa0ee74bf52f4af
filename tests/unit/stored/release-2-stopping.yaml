# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:50:20.167301Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:50:09Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: stopping
    resourceVersion: '298'
    uid: 851bb617-1561-4e30-904d-467a08b98d18
  spec:
    concurrency:
      cancelInProgress: true
      group: prod
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        steps:
        - run: trap '' TERM; echo deaf; sleep 3600
    podTemplate:
      spec:
        terminationGracePeriodSeconds: 86400
    workflow: ship
  status:
    arrival: 267
    claim:
      cancelInProgress: true
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:50:10Z'
      message: 'Job main: Waiting for pod holder-main-f9a0297708-mn6zb to stop (CanceledInProgress).'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:50:10Z'
      message: 'Job main: Waiting for pod holder-main-f9a0297708-mn6zb to stop (CanceledInProgress).'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:50:10Z'
      message: 'Job main: Waiting for pod holder-main-f9a0297708-mn6zb to stop (CanceledInProgress).'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:50:10Z'
      message: 'Job main: Waiting for pod holder-main-f9a0297708-mn6zb to stop (CanceledInProgress).'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:50:10.812685Z'
    group: prod
    jobs:
      main:
        jobName: holder-main-f9a0297708
        message: Waiting for pod holder-main-f9a0297708-mn6zb to stop (CanceledInProgress).
        phase: Running
        podName: holder-main-f9a0297708-mn6zb
        podUid: 67779554-b6da-488a-9a18-ed1a1acbbab7
        queuedAt: '2026-12-31T13:50:10.812685Z'
        startedAt: '2026-12-31T13:50:13Z'
        stop:
          canceledBy: waiter
          message: Canceled by waiter, which joined the group 'prod' with cancelInProgress.
          reason: CanceledInProgress
    message: 'Job main: Waiting for pod holder-main-f9a0297708-mn6zb to stop (CanceledInProgress).'
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:50:10.812685Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:50:10Z'
    startedAt: '2026-12-31T13:50:13Z'
    stop:
      canceledBy: waiter
      message: Canceled by waiter, which joined the group 'prod' with cancelInProgress.
      reason: CanceledInProgress
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:50:13Z'
    generation: 1
    name: waiter
    namespace: stopping
    resourceVersion: '299'
    uid: 926c0476-3edc-4b9f-b49e-08369cff4599
  spec:
    concurrency:
      cancelInProgress: true
      group: prod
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
    arrival: 296
    claim:
      cancelInProgress: true
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:50:14Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n stopping waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:50:14Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n stopping waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:50:14Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n stopping waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:50:14Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n stopping waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod'; kubectl onelane why -n stopping waiter shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:50:14Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:50:14Z'
    queuedAt: '2026-12-31T13:50:14Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:50:11Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: stopping
    resourceVersion: '303'
    uid: a91e3713-3055-4282-9987-fbcbecc31e5c
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:50:11Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:50:11Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-31T13:50:10Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-31T13:50:14Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: stopping
    uid: 1c85eda7-3725-44f2-95e5-629f843bb678
    resourceVersion: '297'
    creationTimestamp: '2026-12-31T13:50:10Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"851bb617-1561-4e30-904d-467a08b98d18","state":"stopping","since":1798725010,"born":[1798725009.0,267],"reason":"CanceledInProgress","by":"waiter"},{"run":"waiter","uid":"926c0476-3edc-4b9f-b49e-08369cff4599","state":"waiting","since":1798725014,"born":[1798725013.0,296]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-f9a0297708-mn6zb
    generateName: holder-main-f9a0297708-
    namespace: stopping
    uid: 67779554-b6da-488a-9a18-ed1a1acbbab7
    resourceVersion: '309'
    generation: 3
    creationTimestamp: '2026-12-31T13:50:11Z'
    deletionTimestamp: '2027-01-01T13:50:14Z'
    deletionGracePeriodSeconds: 86400
    labels:
      batch.kubernetes.io/controller-uid: ec144284-6df4-4eec-ba01-4fda92031a85
      batch.kubernetes.io/job-name: holder-main-f9a0297708
      controller-uid: ec144284-6df4-4eec-ba01-4fda92031a85
      job-name: holder-main-f9a0297708
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: 851bb617-1561-4e30-904d-467a08b98d18
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-f9a0297708
      uid: ec144284-6df4-4eec-ba01-4fda92031a85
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
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:13Z'
    - type: Initialized
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:11Z'
    - type: Ready
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:13Z'
    - type: ContainersReady
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:13Z'
    - type: PodScheduled
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:11Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:50:12Z'
