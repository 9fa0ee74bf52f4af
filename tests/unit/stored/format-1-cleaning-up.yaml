# Objects as the operator of commit 2d2b9d0 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-27T06:32:05.089963Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/cancel: 'true'
    creationTimestamp: '2026-12-27T06:31:59Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: cleaning-up
    resourceVersion: '405'
    uid: 8f84f5ed-be06-485a-9c35-ae5cfdd64702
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
      report:
        if: cancelled()
        needs: tidy
        steps:
        - run: 'true'
      tidy:
        if: always()
        needs: main
        steps:
        - run: sleep 3600
    workflow: ship
  status:
    arrival: 336
    cancel: 'true'
    claim:
      cancelInProgress: false
      queue: single
    cleanupDeadline: '2026-12-27T06:37:03.786417Z'
    conditions:
    - lastTransitionTime: '2026-12-27T06:31:59Z'
      message: 'Job tidy: Running in pod holder-tidy-a912e56ecf-k2cvh.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:31:59Z'
      message: 'Job tidy: Running in pod holder-tidy-a912e56ecf-k2cvh.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:31:59Z'
      message: 'Job tidy: Running in pod holder-tidy-a912e56ecf-k2cvh.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:31:59Z'
      message: 'Job tidy: Running in pod holder-tidy-a912e56ecf-k2cvh.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-27T06:31:59.854849Z'
    group: prod
    jobs:
      main:
        exitCode: 143
        failureReason: Canceled
        finishedAt: '2026-12-27T06:32:03.786417Z'
        jobName: holder-main-f5932759bb
        message: Canceled with the annotation onelane.dev/cancel=true.
        phase: Failed
        podName: holder-main-f5932759bb-cx57f
        podUid: 618e3307-15fe-4917-8635-6aeff37f0994
        queuedAt: '2026-12-27T06:31:59.854849Z'
        reason: CanceledByUser
        startedAt: '2026-12-27T06:32:01Z'
        stop:
          message: Canceled with the annotation onelane.dev/cancel=true.
          reason: CanceledByUser
      report:
        phase: Pending
      tidy:
        jobName: holder-tidy-a912e56ecf
        message: Running in pod holder-tidy-a912e56ecf-k2cvh.
        phase: Running
        podName: holder-tidy-a912e56ecf-k2cvh
        podUid: d8d2f047-9b8b-4edc-a1d4-9c973524bd86
        queuedAt: '2026-12-27T06:32:03.786417Z'
        startedAt: '2026-12-27T06:32:04.569942Z'
    message: 'Job tidy: Running in pod holder-tidy-a912e56ecf-k2cvh.'
    observedGeneration: 1
    phase: Running
    queuedAt: '2026-12-27T06:31:59.854849Z'
    startedAt: '2026-12-27T06:32:01Z'
    stop:
      message: Canceled with the annotation onelane.dev/cancel=true.
      reason: CanceledByUser
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:32:01Z'
    generation: 1
    name: waiter
    namespace: cleaning-up
    resourceVersion: '366'
    uid: 42d4b265-4ea7-440b-a1fb-fdb0b9addb23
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
    arrival: 364
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-27T06:32:01Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:32:01Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:32:01Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:32:01Z'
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
    queueDeadline: '2026-12-27T09:32:01.656488Z'
    queuedAt: '2026-12-27T06:32:01.656488Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-27T06:32:00Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: cleaning-up
    resourceVersion: '368'
    uid: e27c5325-08cd-4912-9a49-77b9b24f4986
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-27T06:32:00Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:32:00Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-27T06:31:59Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-27T06:32:01Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: cleaning-up
    uid: 87fc7ef9-b0e2-442e-b1f6-c31877925e7e
    resourceVersion: '365'
    creationTimestamp: '2026-12-27T06:31:59Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"8f84f5ed-be06-485a-9c35-ae5cfdd64702","state":"holding","since":1798353119,"born":[1798353119.0,336]},{"run":"waiter","uid":"42d4b265-4ea7-440b-a1fb-fdb0b9addb23","state":"waiting","since":1798353121,"born":[1798353121.0,364]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-tidy-a912e56ecf-k2cvh
    generateName: holder-tidy-a912e56ecf-
    namespace: cleaning-up
    uid: d8d2f047-9b8b-4edc-a1d4-9c973524bd86
    resourceVersion: '404'
    generation: 2
    creationTimestamp: '2026-12-27T06:32:03Z'
    labels:
      batch.kubernetes.io/controller-uid: a66c3a2d-1c65-4469-9a7d-df88b53923a5
      batch.kubernetes.io/job-name: holder-tidy-a912e56ecf
      controller-uid: a66c3a2d-1c65-4469-9a7d-df88b53923a5
      job-name: holder-tidy-a912e56ecf
      onelane.dev/job: tidy
      onelane.dev/run: holder
      onelane.dev/run-uid: 8f84f5ed-be06-485a-9c35-ae5cfdd64702
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-tidy-a912e56ecf
      uid: a66c3a2d-1c65-4469-9a7d-df88b53923a5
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
      lastTransitionTime: '2026-12-27T06:32:04Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:03Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:04Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:04Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:03Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-27T06:32:04Z'
