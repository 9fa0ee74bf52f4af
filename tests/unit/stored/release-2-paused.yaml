# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:51:22.109880Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:50:57Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: paused
    resourceVersion: '356'
    uid: f01e7fd4-5c06-4173-b543-b79f8cf00db6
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
    workflow: ship
  status:
    arrival: 329
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:50:59Z'
      message: 'Job main: Running in pod holder-main-211a94cb1d-7sc7c.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:50:59Z'
      message: 'Job main: Running in pod holder-main-211a94cb1d-7sc7c.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:50:59Z'
      message: 'Job main: Running in pod holder-main-211a94cb1d-7sc7c.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:50:59Z'
      message: 'Job main: Running in pod holder-main-211a94cb1d-7sc7c.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:50:59.204909Z'
    group: prod
    jobs:
      main:
        jobName: holder-main-211a94cb1d
        message: Running in pod holder-main-211a94cb1d-7sc7c.
        phase: Running
        podName: holder-main-211a94cb1d-7sc7c
        podUid: 39d152dc-2cb1-450f-bb3e-417ea11bc7f7
        queuedAt: '2026-12-31T13:50:59.204909Z'
        startedAt: '2026-12-31T13:51:01Z'
    message: 'Job main: Running in pod holder-main-211a94cb1d-7sc7c.'
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:50:59.204909Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:50:58Z'
    startedAt: '2026-12-31T13:51:01Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:51:02Z'
    generation: 1
    name: waiter
    namespace: paused
    resourceVersion: '372'
    uid: 37aec29e-a647-4c08-9ae1-e466f8754f71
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
    arrival: 358
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:51:02Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:51:02Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:51:02Z'
      message: Waiting for the group 'prod', which is paused; unpause its ConcurrencyGroup.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:51:02Z'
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
    overview:
      jobs: 0/1
      since: '2026-12-31T13:51:02.810391Z'
      turn: Waiting
    pauseStartedAt: '2026-12-31T13:51:18.375268Z'
    pausedSince: '2026-12-31T13:51:18.375268Z'
    phase: Queued
    queuedAt: '2026-12-31T13:51:02.810391Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    annotations:
      onelane.dev/pause: '{"user":"alice","reason":"release freeze","paused":true,"time":"2026-12-31T13:51:18.309852Z"}'
    creationTimestamp: '2026-12-31T13:50:57Z'
    generation: 2
    name: prod
    namespace: paused
    resourceVersion: '373'
    uid: 04434da0-6dfb-4c5b-8ce5-3fdb550976e9
  spec:
    limit: 1
    paused: true
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:50:58Z'
      message: 'Paused by alice: release freeze. Nobody starts.'
      reason: Paused
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:50:58Z'
      message: 'Paused by alice: release freeze. Nobody starts.'
      reason: Paused
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-31T13:50:59Z'
    lastChange:
      paused: true
      reason: release freeze
      time: '2026-12-31T13:51:18.309852Z'
      user: alice
    observedGeneration: 2
    queue:
    - run: waiter
      since: '2026-12-31T13:51:02Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: paused
    uid: 22460276-ef1f-40a4-a07e-554416660bf9
    resourceVersion: '359'
    creationTimestamp: '2026-12-31T13:50:59Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"f01e7fd4-5c06-4173-b543-b79f8cf00db6","state":"holding","since":1798725059,"born":[1798725057.0,329]},{"run":"waiter","uid":"37aec29e-a647-4c08-9ae1-e466f8754f71","state":"waiting","since":1798725062,"born":[1798725062.0,358]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-211a94cb1d-7sc7c
    generateName: holder-main-211a94cb1d-
    namespace: paused
    uid: 39d152dc-2cb1-450f-bb3e-417ea11bc7f7
    resourceVersion: '354'
    generation: 2
    creationTimestamp: '2026-12-31T13:50:59Z'
    labels:
      batch.kubernetes.io/controller-uid: be41f598-8612-41b7-90f0-846f764c3f0c
      batch.kubernetes.io/job-name: holder-main-211a94cb1d
      controller-uid: be41f598-8612-41b7-90f0-846f764c3f0c
      job-name: holder-main-211a94cb1d
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: f01e7fd4-5c06-4173-b543-b79f8cf00db6
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-211a94cb1d
      uid: be41f598-8612-41b7-90f0-846f764c3f0c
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
      lastTransitionTime: '2026-12-31T13:51:01Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:59Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:01Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:51:01Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:50:59Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:51:00Z'
