# Objects as the operator of commit 2d2b9d0 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-27T06:31:53.529601Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:31:50Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: stopping
    resourceVersion: '283'
    uid: af5ad35c-149d-4f93-bcde-51ca527ea4e9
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
        terminationGracePeriodSeconds: 3600
    workflow: ship
  status:
    arrival: 251
    claim:
      cancelInProgress: true
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:50Z'
      message: 'Job main: Waiting for pod holder-main-b61be183bd-lckzb to stop (CanceledInProgress).'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:50Z'
      message: 'Job main: Waiting for pod holder-main-b61be183bd-lckzb to stop (CanceledInProgress).'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:31:50Z'
      message: 'Job main: Waiting for pod holder-main-b61be183bd-lckzb to stop (CanceledInProgress).'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:31:50Z'
      message: 'Job main: Waiting for pod holder-main-b61be183bd-lckzb to stop (CanceledInProgress).'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-27T06:31:50.839117Z'
    group: prod
    jobs:
      main:
        jobName: holder-main-b61be183bd
        message: Waiting for pod holder-main-b61be183bd-lckzb to stop (CanceledInProgress).
        phase: Running
        podName: holder-main-b61be183bd-lckzb
        podUid: c00372bc-44c3-4f82-8f88-f98fa82c0fb3
        queuedAt: '2026-12-27T06:31:50.839117Z'
        startedAt: '2026-12-27T06:31:52Z'
        stop:
          canceledBy: waiter
          message: Canceled by waiter, which joined the group 'prod' with cancelInProgress.
          reason: CanceledInProgress
    message: 'Job main: Waiting for pod holder-main-b61be183bd-lckzb to stop (CanceledInProgress).'
    observedGeneration: 1
    phase: Running
    queuedAt: '2026-12-27T06:31:50.839117Z'
    startedAt: '2026-12-27T06:31:52Z'
    stop:
      canceledBy: waiter
      message: Canceled by waiter, which joined the group 'prod' with cancelInProgress.
      reason: CanceledInProgress
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:31:52Z'
    generation: 1
    name: waiter
    namespace: stopping
    resourceVersion: '282'
    uid: 9d7cc98b-9f62-416f-ae19-c8458ecc7e65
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
    arrival: 279
    claim:
      cancelInProgress: true
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:52Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:52Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:31:52Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:31:52Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
    observedGeneration: 1
    phase: Queued
    queueDeadline: '2026-12-27T09:31:52.701269Z'
    queuedAt: '2026-12-27T06:31:52.701269Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-27T06:31:51Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: stopping
    resourceVersion: '287'
    uid: 461ac8d9-34cf-4f26-9912-bd873d14a5d7
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:51Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:51Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-27T06:31:50Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-27T06:31:52Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: stopping
    uid: 10921b1f-7789-4598-b78b-8fbf38ef8b3e
    resourceVersion: '281'
    creationTimestamp: '2026-12-27T06:31:50Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"af5ad35c-149d-4f93-bcde-51ca527ea4e9","state":"stopping","since":1798353110,"born":[1798353110.0,251],"reason":"CanceledInProgress","by":"waiter"},{"run":"waiter","uid":"9d7cc98b-9f62-416f-ae19-c8458ecc7e65","state":"waiting","since":1798353112,"born":[1798353112.0,279]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-b61be183bd-lckzb
    generateName: holder-main-b61be183bd-
    namespace: stopping
    uid: c00372bc-44c3-4f82-8f88-f98fa82c0fb3
    resourceVersion: '289'
    generation: 3
    creationTimestamp: '2026-12-27T06:31:50Z'
    deletionTimestamp: '2026-12-27T07:31:52Z'
    deletionGracePeriodSeconds: 3600
    labels:
      batch.kubernetes.io/controller-uid: 15be71a3-0859-4b2f-b4e4-72091898cf4f
      batch.kubernetes.io/job-name: holder-main-b61be183bd
      controller-uid: 15be71a3-0859-4b2f-b4e4-72091898cf4f
      job-name: holder-main-b61be183bd
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: af5ad35c-149d-4f93-bcde-51ca527ea4e9
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-b61be183bd
      uid: 15be71a3-0859-4b2f-b4e4-72091898cf4f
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
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:52Z'
    - type: Initialized
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:51Z'
    - type: Ready
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:52Z'
    - type: ContainersReady
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:52Z'
    - type: PodScheduled
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:31:50Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-27T06:31:51Z'
