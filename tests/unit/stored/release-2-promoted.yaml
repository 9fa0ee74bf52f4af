# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:52:55.916846Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:38Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: promoted
    resourceVersion: '622'
    uid: b48e428d-d142-484a-851f-c9ca5cb50743
  spec:
    concurrency: preview-7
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
    arrival: 595
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: 'Job main: Running in pod holder-main-de43c3b5cc-g9k5r.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: 'Job main: Running in pod holder-main-de43c3b5cc-g9k5r.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: 'Job main: Running in pod holder-main-de43c3b5cc-g9k5r.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: 'Job main: Running in pod holder-main-de43c3b5cc-g9k5r.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:52:39.598669Z'
    group: preview-7
    jobs:
      main:
        jobName: holder-main-de43c3b5cc
        message: Running in pod holder-main-de43c3b5cc-g9k5r.
        phase: Running
        podName: holder-main-de43c3b5cc-g9k5r
        podUid: 1ee4ec8c-e534-466c-8411-5106713d9979
        queuedAt: '2026-12-31T13:52:39.598669Z'
        startedAt: '2026-12-31T13:52:41.735654Z'
    message: 'Job main: Running in pod holder-main-de43c3b5cc-g9k5r.'
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:52:39.598669Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:52:39Z'
    startedAt: '2026-12-31T13:52:41.735654Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:42Z'
    generation: 1
    name: hotfix
    namespace: promoted
    resourceVersion: '651'
    uid: 811e61bc-6447-47b9-ae9b-03c981c21da1
  spec:
    concurrency: preview-7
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
    arrival: 633
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:43Z'
      message: Waiting for the group 'preview-7'; kubectl onelane why -n promoted hotfix shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:43Z'
      message: Waiting for the group 'preview-7'; kubectl onelane why -n promoted hotfix shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:43Z'
      message: Waiting for the group 'preview-7'; kubectl onelane why -n promoted hotfix shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:43Z'
      message: Waiting for the group 'preview-7'; kubectl onelane why -n promoted hotfix shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: preview-7
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'preview-7'; kubectl onelane why -n promoted hotfix shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:52:43Z'
      turn: Waiting
    pauseEndedAt: '2026-12-31T13:52:52.994779Z'
    pauseStartedAt: '2026-12-31T13:52:48.972248Z'
    pausedSeconds: 4.022531
    phase: Queued
    promotion:
      order: 1
      reason: checkout is down
      run: hotfix
      throughPause: true
      time: '2026-12-31T13:52:52.888653Z'
      user: alice
    queueDeadline: '2026-12-31T16:52:47.022531Z'
    queuedAt: '2026-12-31T13:52:43Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:42Z'
    generation: 1
    name: urgent
    namespace: promoted
    resourceVersion: '643'
    uid: 2b966410-9279-40ef-bfbd-e042c32670bb
  spec:
    concurrency:
      group: preview-7
      priority: 5
      queue: max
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
    arrival: 627
    claim:
      cancelInProgress: false
      priority: 5
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Finished
    group: preview-7
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:52:42.805874Z'
      turn: Waiting
    pauseStartedAt: '2026-12-31T13:52:48.967539Z'
    pausedSince: '2026-12-31T13:52:48.967539Z'
    phase: Queued
    queuedAt: '2026-12-31T13:52:42.805874Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:41Z'
    generation: 1
    name: waiter
    namespace: promoted
    resourceVersion: '644'
    uid: c8a6e73a-6419-406b-bd1d-4e06f639e759
  spec:
    concurrency: preview-7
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
    arrival: 623
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Finished
    group: preview-7
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'preview-7', which is paused; unpause its ConcurrencyGroup.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:52:42Z'
      turn: Waiting
    pauseStartedAt: '2026-12-31T13:52:48.964029Z'
    pausedSince: '2026-12-31T13:52:48.964029Z'
    phase: Queued
    queuedAt: '2026-12-31T13:52:42Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    annotations:
      onelane.dev/pause: '{"user":"alice","reason":"release freeze","paused":true,"time":"2026-12-31T13:52:48.931271Z"}'
      onelane.dev/promote.811e61bc-6447-47b9-ae9b-03c981c21da1: '{"user":"alice","reason":"checkout is down","run":"hotfix","order":1,"time":"2026-12-31T13:52:52.888653Z","throughPause":true}'
    creationTimestamp: '2026-12-31T13:52:39Z'
    generation: 2
    labels:
      onelane.dev/automatic: 'true'
    name: preview-7-fee19a7462ab5838
    namespace: promoted
    resourceVersion: '653'
    uid: 507a5a4f-c844-4000-91de-5045677b350a
  spec:
    group: preview-7
    limit: 1
    paused: true
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:40Z'
      message: 'Paused by alice: release freeze. Nobody starts.'
      reason: Paused
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:40Z'
      message: 'Paused by alice: release freeze. Nobody starts.'
      reason: Paused
      status: 'False'
      type: Stalled
    group: preview-7
    holder: holder
    holders:
    - run: holder
      since: '2026-12-31T13:52:39Z'
    lastChange:
      paused: true
      reason: release freeze
      time: '2026-12-31T13:52:48.931271Z'
      user: alice
    limit: 1
    observedGeneration: 2
    promotions:
    - order: 1
      reason: checkout is down
      run: hotfix
      throughPause: true
      time: '2026-12-31T13:52:52.888653Z'
      user: alice
    queue:
    - promoted: true
      run: hotfix
      since: '2026-12-31T13:52:43Z'
    - priority: 5
      run: urgent
      since: '2026-12-31T13:52:42Z'
    - run: waiter
      since: '2026-12-31T13:52:42Z'
    ruledBy: previews
    waiting: 3
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:52:38Z'
    generation: 1
    name: previews
    namespace: promoted
    resourceVersion: '596'
    uid: 50fd5357-003e-4635-9ebe-e46a7522f0b6
  spec:
    limit: 1
    pattern: preview-*
    queue: max
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: preview-*
    observedGeneration: 1
leases:
- metadata:
    name: onelane-preview-7-fee19a7462ab5838
    namespace: promoted
    uid: c5f68308-68f4-4d99-a11a-f60682c7bf83
    resourceVersion: '650'
    creationTimestamp: '2026-12-31T13:52:39Z'
    labels:
      onelane.dev/group: preview-7-fee19a7462ab5838
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"preview-7","entries":[{"run":"holder","uid":"b48e428d-d142-484a-851f-c9ca5cb50743","state":"holding","since":1798725159,"born":[1798725158.0,595]},{"run":"hotfix","uid":"811e61bc-6447-47b9-ae9b-03c981c21da1","state":"waiting","since":1798725163,"born":[1798725162.0,633],"promoted":1,"through_pause":true},{"run":"urgent","uid":"2b966410-9279-40ef-bfbd-e042c32670bb","state":"waiting","since":1798725162,"born":[1798725162.0,627],"priority":5},{"run":"waiter","uid":"c8a6e73a-6419-406b-bd1d-4e06f639e759","state":"waiting","since":1798725162,"born":[1798725161.0,623]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-de43c3b5cc-g9k5r
    generateName: holder-main-de43c3b5cc-
    namespace: promoted
    uid: 1ee4ec8c-e534-466c-8411-5106713d9979
    resourceVersion: '621'
    generation: 2
    creationTimestamp: '2026-12-31T13:52:39Z'
    labels:
      batch.kubernetes.io/controller-uid: e4d2ee84-b942-41d5-aad8-969d1e6b45e1
      batch.kubernetes.io/job-name: holder-main-de43c3b5cc
      controller-uid: e4d2ee84-b942-41d5-aad8-969d1e6b45e1
      job-name: holder-main-de43c3b5cc
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: b48e428d-d142-484a-851f-c9ca5cb50743
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-de43c3b5cc
      uid: e4d2ee84-b942-41d5-aad8-969d1e6b45e1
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
      lastTransitionTime: '2026-12-31T13:52:41Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:40Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:41Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:41Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:40Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:52:41Z'
