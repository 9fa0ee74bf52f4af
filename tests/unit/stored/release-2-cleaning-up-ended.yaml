# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:52:08.977571Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/cancel: 'true'
      onelane.dev/cancel-reason: wrong commit
      onelane.dev/cancel-user: alice
    creationTimestamp: '2026-12-31T13:51:36Z'
    generation: 1
    name: holder
    namespace: cleaning-up
    resourceVersion: '493'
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
      message: 'Canceled by alice: wrong commit.'
      reason: CanceledByUser
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:00Z'
      message: 'Canceled by alice: wrong commit.'
      reason: CanceledByUser
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:00Z'
      message: 'Canceled by alice: wrong commit.'
      reason: CanceledByUser
      status: 'True'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:00Z'
      message: 'Canceled by alice: wrong commit.'
      reason: CanceledByUser
      status: 'True'
      type: Finished
    failureReason: Canceled
    finishedAt: '2026-12-31T13:52:00.400689Z'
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
        exitCode: 0
        finishedAt: '2026-12-31T13:52:00.400689Z'
        jobName: holder-report-ddf24bb222
        message: All steps succeeded.
        phase: Succeeded
        podName: holder-report-ddf24bb222-lnwdc
        podUid: 75d93a66-3a7b-43d1-b678-77278b351439
        queuedAt: '2026-12-31T13:51:57.300595Z'
        startedAt: '2026-12-31T13:51:59.654065Z'
      tidy:
        exitCode: 0
        finishedAt: '2026-12-31T13:51:57.300595Z'
        jobName: holder-tidy-181afbdc4a
        message: All steps succeeded.
        phase: Succeeded
        podName: holder-tidy-181afbdc4a-p9mvw
        podUid: 337d655d-4f39-4ad4-ba34-a758efaa43e2
        queuedAt: '2026-12-31T13:51:50.903184Z'
        startedAt: '2026-12-31T13:51:53.381187Z'
    message: 'Canceled by alice: wrong commit.'
    observedGeneration: 1
    overview:
      duration: 20s
      jobs: 3/3
    phase: Failed
    queuedAt: '2026-12-31T13:51:37Z'
    reason: CanceledByUser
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
    resourceVersion: '522'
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
    - lastTransitionTime: '2026-12-31T13:52:03Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:03Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:51:40Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:03Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:52:03.500819Z'
    grantedAt: '2026-12-31T13:52:00.916670Z'
    group: prod
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:52:03.500819Z'
        jobName: waiter-main-36bc6126fb
        message: All steps succeeded.
        phase: Succeeded
        podName: waiter-main-36bc6126fb-ts8b5
        podUid: b05cb8b4-61ea-4090-be47-1321266c85f5
        queuedAt: '2026-12-31T13:52:00.916670Z'
        startedAt: '2026-12-31T13:52:03Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 1s
      jobs: 1/1
    phase: Succeeded
    queuedAt: '2026-12-31T13:51:40.643913Z'
    startedAt: '2026-12-31T13:52:03Z'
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
    resourceVersion: '526'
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
    idleSince: '2026-12-31T13:52:04Z'
    observedGeneration: 1
    waiting: 0
pods:
- metadata:
    name: holder-report-ddf24bb222-lnwdc
    generateName: holder-report-ddf24bb222-
    namespace: cleaning-up
    uid: 75d93a66-3a7b-43d1-b678-77278b351439
    resourceVersion: '516'
    generation: 2
    creationTimestamp: '2026-12-31T13:51:57Z'
    labels:
      batch.kubernetes.io/controller-uid: ecec51c8-7793-40b0-ab46-ffb10c65a596
      batch.kubernetes.io/job-name: holder-report-ddf24bb222
      controller-uid: ecec51c8-7793-40b0-ab46-ffb10c65a596
      job-name: holder-report-ddf24bb222
      onelane.dev/job: report
      onelane.dev/run: holder
      onelane.dev/run-uid: e0a4bce6-e1c7-42db-b3e2-df28850e5a67
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-report-ddf24bb222
      uid: ecec51c8-7793-40b0-ab46-ffb10c65a596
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
      lastTransitionTime: '2026-12-31T13:52:01Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:57Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:00Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:00Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:57Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:51:59Z'
          finishedAt: '2026-12-31T13:51:59Z'
- metadata:
    name: holder-tidy-181afbdc4a-p9mvw
    generateName: holder-tidy-181afbdc4a-
    namespace: cleaning-up
    uid: 337d655d-4f39-4ad4-ba34-a758efaa43e2
    resourceVersion: '483'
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
      lastTransitionTime: '2026-12-31T13:51:58Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:51Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:57Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:57Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:51Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:51:53Z'
          finishedAt: '2026-12-31T13:51:56Z'
- metadata:
    name: waiter-main-36bc6126fb-ts8b5
    generateName: waiter-main-36bc6126fb-
    namespace: cleaning-up
    uid: b05cb8b4-61ea-4090-be47-1321266c85f5
    resourceVersion: '531'
    generation: 2
    creationTimestamp: '2026-12-31T13:52:01Z'
    labels:
      batch.kubernetes.io/controller-uid: 2c09d09f-3a9d-478e-975d-b387b56f9cc6
      batch.kubernetes.io/job-name: waiter-main-36bc6126fb
      controller-uid: 2c09d09f-3a9d-478e-975d-b387b56f9cc6
      job-name: waiter-main-36bc6126fb
      onelane.dev/job: main
      onelane.dev/run: waiter
      onelane.dev/run-uid: c03050c4-667e-4a2c-8a6e-ff73ea411cce
    annotations:
      onelane.dev/run: waiter
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: waiter-main-36bc6126fb
      uid: 2c09d09f-3a9d-478e-975d-b387b56f9cc6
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
      lastTransitionTime: '2026-12-31T13:52:04Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:01Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:01Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:01Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:01Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:52:02Z'
          finishedAt: '2026-12-31T13:52:02Z'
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
