# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:55:58.841184Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:55:32Z'
    generation: 1
    name: waiter
    namespace: guest
    resourceVersion: '1274'
    uid: e61cd1be-0ff0-4361-a3aa-f6ad720ae220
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
    arrival: 1272
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:55:33Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n guest waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:55:33Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n guest waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:55:33Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n guest waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:55:33Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n guest waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod'; kubectl onelane why -n guest waiter shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:55:33Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:55:33Z'
    queuedAt: '2026-12-31T13:55:33Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:55:27Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: guest-team
    resourceVersion: '1287'
    uid: bf54a55f-d821-413b-8e25-83340c75d3d7
  spec:
    concurrency:
      group: prod
      namespace: guest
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
    arrival: 1246
    cancel: abandon
    claim:
      cancelInProgress: false
      namespace: guest
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:55:30Z'
      message: 'Job main: Waiting for pod holder-main-ef7ae49050-sfs5z to stop; it is abandoned if it outlasts its grace period.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:55:30Z'
      message: 'Job main: Waiting for pod holder-main-ef7ae49050-sfs5z to stop; it is abandoned if it outlasts its grace period.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:55:30Z'
      message: 'Job main: Waiting for pod holder-main-ef7ae49050-sfs5z to stop; it is abandoned if it outlasts its grace period.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:55:30Z'
      message: 'Job main: Waiting for pod holder-main-ef7ae49050-sfs5z to stop; it is abandoned if it outlasts its grace period.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:55:30.493578Z'
    group: prod
    jobs:
      main:
        jobName: holder-main-ef7ae49050
        message: Waiting for pod holder-main-ef7ae49050-sfs5z to stop; it is abandoned if it outlasts its grace period.
        phase: Running
        podName: holder-main-ef7ae49050-sfs5z
        podUid: a4b5c35e-d7ae-4e9a-9c17-49c671bc7244
        queuedAt: '2026-12-31T13:55:30.493578Z'
        startedAt: '2026-12-31T13:55:32.808261Z'
        stop:
          message: 'Canceled by alice: node lost.'
          reason: CanceledByUser
    message: 'Job main: Waiting for pod holder-main-ef7ae49050-sfs5z to stop; it is abandoned if it outlasts its grace period.'
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:55:30.493578Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:55:28Z'
    startedAt: '2026-12-31T13:55:32.808261Z'
    stop:
      message: 'Canceled by alice: node lost.'
      reason: CanceledByUser
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    annotations:
      onelane.dev/abandon: bf54a55f-d821-413b-8e25-83340c75d3d7
      onelane.dev/cancel-reason.bf54a55f-d821-413b-8e25-83340c75d3d7: node lost
      onelane.dev/cancel-user.bf54a55f-d821-413b-8e25-83340c75d3d7: alice
    creationTimestamp: '2026-12-31T13:55:27Z'
    generation: 1
    name: prod
    namespace: guest
    resourceVersion: '1285'
    uid: 824f7beb-4a6f-4649-a944-df2d18462ee6
  spec:
    allowedNamespaces:
    - guest-team
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:55:29Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:55:29Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder (guest-team)
    holders:
    - namespace: guest-team
      run: holder
      since: '2026-12-31T13:55:30Z'
      uid: bf54a55f-d821-413b-8e25-83340c75d3d7
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-31T13:55:33Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: guest
    uid: 6cd32777-da57-45ed-a378-ca9efc6e2a7f
    resourceVersion: '1273'
    creationTimestamp: '2026-12-31T13:55:30Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":2,"group":"prod","entries":[{"run":"holder","uid":"bf54a55f-d821-413b-8e25-83340c75d3d7","state":"holding","since":1798725330,"born":[1798725327.0,1246],"namespace":"guest-team"},{"run":"waiter","uid":"e61cd1be-0ff0-4361-a3aa-f6ad720ae220","state":"waiting","since":1798725333,"born":[1798725332.0,1272]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder (guest-team)
pods:
- metadata:
    name: holder-main-ef7ae49050-sfs5z
    generateName: holder-main-ef7ae49050-
    namespace: guest-team
    uid: a4b5c35e-d7ae-4e9a-9c17-49c671bc7244
    resourceVersion: '1292'
    generation: 3
    creationTimestamp: '2026-12-31T13:55:30Z'
    deletionTimestamp: '2027-01-01T13:55:54Z'
    deletionGracePeriodSeconds: 86400
    labels:
      batch.kubernetes.io/controller-uid: 7e0252d0-1bb1-48b5-9b74-470a7db99790
      batch.kubernetes.io/job-name: holder-main-ef7ae49050
      controller-uid: 7e0252d0-1bb1-48b5-9b74-470a7db99790
      job-name: holder-main-ef7ae49050
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: bf54a55f-d821-413b-8e25-83340c75d3d7
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-ef7ae49050
      uid: 7e0252d0-1bb1-48b5-9b74-470a7db99790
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
      lastTransitionTime: '2026-12-31T13:55:32Z'
    - type: Initialized
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:31Z'
    - type: Ready
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:32Z'
    - type: ContainersReady
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:32Z'
    - type: PodScheduled
      observedGeneration: 3
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:55:31Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:55:32Z'
