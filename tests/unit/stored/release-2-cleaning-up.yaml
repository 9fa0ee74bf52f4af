# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:51:56.470856Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/cancel: 'true'
      onelane.dev/cancel-reason: wrong commit
      onelane.dev/cancel-user: alice
    creationTimestamp: '2026-12-31T13:51:36Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: cleaning-up
    resourceVersion: '457'
    uid: e0a4bce6-e1c7-42db-b3e2-df28850e5a67
  spec:
    concurrency: prod
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        steps:
        - run: until [ -e /tmp/done ]; do sleep 0.1; done
      report:
        if: cancelled()
        needs: tidy
        steps:
        - run: 'true'
      tidy:
        if: always()
        needs: main
        steps:
        - run: until [ -e /tmp/done ]; do sleep 0.1; done
    workflow: ship
  status:
    arrival: 387
    cancel: 'true'
    claim:
      cancelInProgress: false
      queue: single
    cleanupDeadline: '2026-12-31T13:56:50.903184Z'
    conditions:
    - lastTransitionTime: '2026-12-31T13:51:38Z'
      message: 'Job tidy: Running in pod holder-tidy-181afbdc4a-p9mvw.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:51:38Z'
      message: 'Job tidy: Running in pod holder-tidy-181afbdc4a-p9mvw.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:51:38Z'
      message: 'Job tidy: Running in pod holder-tidy-181afbdc4a-p9mvw.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:51:38Z'
      message: 'Job tidy: Running in pod holder-tidy-181afbdc4a-p9mvw.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:51:38.287498Z'
    group: prod
    jobs:
      main:
        exitCode: 143
        failureReason: Canceled
        finishedAt: '2026-12-31T13:51:50.903184Z'
        jobName: holder-main-9d24886a8c
        message: 'Canceled by alice: wrong commit.'
        phase: Failed
        podName: holder-main-9d24886a8c-8b8gw
        podUid: bc016628-7cae-487d-8032-330be2290474
        queuedAt: '2026-12-31T13:51:38.287498Z'
        reason: CanceledByUser
        startedAt: '2026-12-31T13:51:40Z'
        stop:
          message: 'Canceled by alice: wrong commit.'
          reason: CanceledByUser
      report:
        phase: Pending
      tidy:
        jobName: holder-tidy-181afbdc4a
        message: Running in pod holder-tidy-181afbdc4a-p9mvw.
        phase: Running
        podName: holder-tidy-181afbdc4a-p9mvw
        podUid: 337d655d-4f39-4ad4-ba34-a758efaa43e2
        queuedAt: '2026-12-31T13:51:50.903184Z'
        startedAt: '2026-12-31T13:51:53.381187Z'
    message: 'Job tidy: Running in pod holder-tidy-181afbdc4a-p9mvw.'
    observedGeneration: 1
    overview:
      jobs: 1/3
      since: '2026-12-31T13:51:38.287498Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:51:37Z'
    startedAt: '2026-12-31T13:51:40Z'
    stop:
      message: 'Canceled by alice: wrong commit.'
      reason: CanceledByUser
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:51:40Z'
    generation: 1
    name: waiter
    namespace: cleaning-up
    resourceVersion: '418'
    uid: c03050c4-667e-4a2c-8a6e-ff73ea411cce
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
    arrival: 416
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:51:40Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n cleaning-up waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:51:40Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n cleaning-up waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:51:40Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n cleaning-up waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:51:40Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n cleaning-up waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod'; kubectl onelane why -n cleaning-up waiter shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:51:40.643913Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:51:40.643913Z'
    queuedAt: '2026-12-31T13:51:40.643913Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:51:38Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: cleaning-up
    resourceVersion: '420'
    uid: d881521c-b48d-424b-a17e-d89489f9345f
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:51:38Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:51:38Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-31T13:51:38Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-31T13:51:40Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: cleaning-up
    uid: 4bbca403-2181-4519-a3ac-1981ca27a0a1
    resourceVersion: '417'
    creationTimestamp: '2026-12-31T13:51:38Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"e0a4bce6-e1c7-42db-b3e2-df28850e5a67","state":"holding","since":1798725098,"born":[1798725096.0,387]},{"run":"waiter","uid":"c03050c4-667e-4a2c-8a6e-ff73ea411cce","state":"waiting","since":1798725100,"born":[1798725100.0,416]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-tidy-181afbdc4a-p9mvw
    generateName: holder-tidy-181afbdc4a-
    namespace: cleaning-up
    uid: 337d655d-4f39-4ad4-ba34-a758efaa43e2
    resourceVersion: '455'
    generation: 2
    creationTimestamp: '2026-12-31T13:51:51Z'
    labels:
      batch.kubernetes.io/controller-uid: cea155a9-a59d-4e8c-8a45-23a2287cb0b3
      batch.kubernetes.io/job-name: holder-tidy-181afbdc4a
      controller-uid: cea155a9-a59d-4e8c-8a45-23a2287cb0b3
      job-name: holder-tidy-181afbdc4a
      onelane.dev/job: tidy
      onelane.dev/run: holder
      onelane.dev/run-uid: e0a4bce6-e1c7-42db-b3e2-df28850e5a67
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-tidy-181afbdc4a
      uid: cea155a9-a59d-4e8c-8a45-23a2287cb0b3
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
      lastTransitionTime: '2026-12-31T13:51:53Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:51Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:53Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:53Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:51Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:51:53Z'
configmaps:
- metadata:
    name: holder-main-9d24886a8c-logs
    namespace: cleaning-up
    uid: 47bbe14f-404c-4d8d-9900-14b22995bbf1
    resourceVersion: '441'
    creationTimestamp: '2026-12-31T13:51:51Z'
    labels:
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: e0a4bce6-e1c7-42db-b3e2-df28850e5a67
    ownerReferences:
    - apiVersion: onelane.dev/v1alpha1
      kind: WorkflowRun
      name: holder
      uid: e0a4bce6-e1c7-42db-b3e2-df28850e5a67
      controller: true
  immutable: true
  data:
    steps.json: '[{"name":"step-1"}]'
