# Objects as the operator of commit 2d2b9d0 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-27T06:32:10.716238Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:32:06Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: awaiting-result
    resourceVersion: '435'
    uid: f2cafd32-d830-491f-b93d-0ae0e9468e96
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
    arrival: 411
    conditions:
    - lastTransitionTime: '2026-12-27T06:32:07Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them; should that last, run: kubectl
        onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:32:07Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them; should that last, run: kubectl
        onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:32:07Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them; should that last, run: kubectl
        onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:32:07Z'
      message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them; should that last, run: kubectl
        onelane cancel -n awaiting-result holder --abandon'
      reason: Running
      status: 'False'
      type: Finished
    jobs:
      main:
        claim:
          cancelInProgress: false
          queue: single
        grantedAt: '2026-12-27T06:32:07.249309Z'
        group: prod
        jobName: holder-main-9d3d82e32a
        message: 'Its steps have ended, and Kubernetes has yet to say if it killed them; should that last, run: kubectl onelane
          cancel -n awaiting-result holder --abandon'
        phase: Running
        podName: holder-main-9d3d82e32a-xw66l
        podUid: 72264fa7-6654-490f-9d29-c61922b8187d
        queuedAt: '2026-12-27T06:32:07Z'
        startedAt: '2026-12-27T06:32:08Z'
    message: 'Job main: Its steps have ended, and Kubernetes has yet to say if it killed them; should that last, run: kubectl
      onelane cancel -n awaiting-result holder --abandon'
    observedGeneration: 1
    phase: Running
    queuedAt: '2026-12-27T06:32:07Z'
    startedAt: '2026-12-27T06:32:08Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-27T06:32:09Z'
    generation: 1
    name: waiter
    namespace: awaiting-result
    resourceVersion: '440'
    uid: 313e3097-db8e-48bc-b127-910b1e80e867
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
    arrival: 438
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-27T06:32:09Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:32:09Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-27T06:32:09Z'
      message: Waiting for the group 'prod'; kubectl onelane why waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-27T06:32:09Z'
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
    queueDeadline: '2026-12-27T09:32:09.881554Z'
    queuedAt: '2026-12-27T06:32:09.881554Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-27T06:32:07Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: awaiting-result
    resourceVersion: '442'
    uid: beffdf3f-b8a0-4d14-995a-78e60e13b32b
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-27T06:32:07Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-27T06:32:07Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder/main
    holders:
    - job: main
      run: holder
      since: '2026-12-27T06:32:07Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-27T06:32:09Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: awaiting-result
    uid: dc84f08a-abd7-42ac-97b8-c35f38c3ef53
    resourceVersion: '439'
    creationTimestamp: '2026-12-27T06:32:07Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"f2cafd32-d830-491f-b93d-0ae0e9468e96","state":"holding","since":1798353127,"born":[1798353126.0,411],"job":"main","lineage":"edf56a9c5da5"},{"run":"waiter","uid":"313e3097-db8e-48bc-b127-910b1e80e867","state":"waiting","since":1798353129,"born":[1798353129.0,438]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder/main
pods:
- metadata:
    name: holder-main-9d3d82e32a-xw66l
    generateName: holder-main-9d3d82e32a-
    namespace: awaiting-result
    uid: 72264fa7-6654-490f-9d29-c61922b8187d
    resourceVersion: '444'
    generation: 2
    creationTimestamp: '2026-12-27T06:32:07Z'
    labels:
      batch.kubernetes.io/controller-uid: 8a42342a-d592-4b3f-b1e4-e0e69b5e46ce
      batch.kubernetes.io/job-name: holder-main-9d3d82e32a
      controller-uid: 8a42342a-d592-4b3f-b1e4-e0e69b5e46ce
      job-name: holder-main-9d3d82e32a
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: f2cafd32-d830-491f-b93d-0ae0e9468e96
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-9d3d82e32a
      uid: 8a42342a-d592-4b3f-b1e4-e0e69b5e46ce
      controller: true
      blockOwnerDeletion: true
  spec:
    nodeName: node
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
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:09Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:07Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:07Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:07Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-27T06:32:07Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-27T06:32:07Z'
          finishedAt: '2026-12-27T06:32:07Z'
