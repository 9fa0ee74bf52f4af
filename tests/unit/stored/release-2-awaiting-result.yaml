# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:52:25.318081Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:16Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: awaiting-result
    resourceVersion: '569'
    uid: 85b424b1-a1e7-4e22-8e8d-f0d73eff4720
  spec:
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        concurrency: prod
        stepTemplate:
          livenessProbe:
            exec:
              command:
              - 'true'
        steps:
        - command:
          - 'true'
    workflow: ship
  status:
    arrival: 543
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:16Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them: its Events cannot be read
        (503 Service Unavailable); should that last, run: kubectl onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:16Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them: its Events cannot be read
        (503 Service Unavailable); should that last, run: kubectl onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:16Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them: its Events cannot be read
        (503 Service Unavailable); should that last, run: kubectl onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:16Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them: its Events cannot be read
        (503 Service Unavailable); should that last, run: kubectl onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'False'
      type: Finished
    jobs:
      main:
        claim:
          cancelInProgress: false
          queue: single
        grantedAt: '2026-12-31T13:52:16.759003Z'
        group: prod
        jobName: holder-main-c9e0932435
        message: 'Its steps have ended, and Kubernetes has yet to say if it killed them: its Events cannot be read (503 Service
          Unavailable); should that last, run: kubectl onelane cancel -n awaiting-result holder --abandon'
        phase: Running
        podName: holder-main-c9e0932435-lgjtz
        podUid: e55e601e-250f-4084-9cc2-d575fa4e4e82
        queuedAt: '2026-12-31T13:52:16.759003Z'
        startedAt: '2026-12-31T13:52:18Z'
    message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them: its Events cannot be read (503
      Service Unavailable); should that last, run: kubectl onelane cancel -n awaiting-result holder --abandon'
    observedGeneration: 1
    overview:
      group: prod
      jobs: 0/1
      since: '2026-12-31T13:52:16.759003Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:52:16.759003Z'
    startedAt: '2026-12-31T13:52:18Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:19Z'
    generation: 1
    name: waiter
    namespace: awaiting-result
    resourceVersion: '573'
    uid: 0a894f20-b817-4cc9-b7fb-2fa8016156cc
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
    arrival: 571
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:19Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n awaiting-result waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:19Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n awaiting-result waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:19Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n awaiting-result waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:19Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n awaiting-result waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod'; kubectl onelane why -n awaiting-result waiter shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:52:19.979016Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:52:19.979016Z'
    queuedAt: '2026-12-31T13:52:19.979016Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:52:17Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: awaiting-result
    resourceVersion: '576'
    uid: aac24435-e0ff-412d-92dd-48aefd2e59fc
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:17Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:17Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder/main
    holders:
    - job: main
      run: holder
      since: '2026-12-31T13:52:16Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-31T13:52:19Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: awaiting-result
    uid: 6d100af8-b8a6-4fdc-8d29-ce177dcdbb11
    resourceVersion: '572'
    creationTimestamp: '2026-12-31T13:52:16Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"85b424b1-a1e7-4e22-8e8d-f0d73eff4720","state":"holding","since":1798725136,"born":[1798725136.0,543],"job":"main","lineage":"edf56a9c5da5","commit":"afaf702480c4"},{"run":"waiter","uid":"0a894f20-b817-4cc9-b7fb-2fa8016156cc","state":"waiting","since":1798725139,"born":[1798725139.0,571]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder/main
pods:
- metadata:
    name: holder-main-c9e0932435-lgjtz
    generateName: holder-main-c9e0932435-
    namespace: awaiting-result
    uid: e55e601e-250f-4084-9cc2-d575fa4e4e82
    resourceVersion: '578'
    generation: 2
    creationTimestamp: '2026-12-31T13:52:16Z'
    labels:
      batch.kubernetes.io/controller-uid: d5980cf6-2d12-4b7a-8ad0-378b07d14036
      batch.kubernetes.io/job-name: holder-main-c9e0932435
      controller-uid: d5980cf6-2d12-4b7a-8ad0-378b07d14036
      job-name: holder-main-c9e0932435
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: 85b424b1-a1e7-4e22-8e8d-f0d73eff4720
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-c9e0932435
      uid: d5980cf6-2d12-4b7a-8ad0-378b07d14036
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1
      livenessProbe:
        exec:
          command:
          - 'true'
        timeoutSeconds: 1
        periodSeconds: 10
        successThreshold: 1
        failureThreshold: 3
    nodeName: node
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:19Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:17Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:17Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:17Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:17Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:52:17Z'
          finishedAt: '2026-12-31T13:52:17Z'
