# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:57:52.403501Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/accepted: cd97bd46-a207-4cdd-bb26-684d2112b5c0/d56a848b075aa1d3
      onelane.dev/heartbeat: d56a848b075aa1d3/1
    creationTimestamp: '2026-12-31T13:57:38Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: by-hand
    namespace: lock
    resourceVersion: '1450'
    uid: cd97bd46-a207-4cdd-bb26-684d2112b5c0
  spec:
    concurrency:
      group: db
    lock:
      byHand: true
      holdFor: 2h
      host: laptop
      reason: reindex
      user: alice
  status:
    arrival: 1427
    claim:
      cancelInProgress: false
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:57:38Z'
      message: 'The group ''db'' is locked by alice on laptop: reindex; kubectl onelane unlock -n lock by-hand ends that.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:57:38Z'
      message: 'The group ''db'' is locked by alice on laptop: reindex; kubectl onelane unlock -n lock by-hand ends that.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:57:38Z'
      message: 'The group ''db'' is locked by alice on laptop: reindex; kubectl onelane unlock -n lock by-hand ends that.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:57:38Z'
      message: 'The group ''db'' is locked by alice on laptop: reindex; kubectl onelane unlock -n lock by-hand ends that.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:57:49.041306Z'
    group: db
    lock: {}
    message: 'The group ''db'' is locked by alice on laptop: reindex; kubectl onelane unlock -n lock by-hand ends that.'
    observedGeneration: 1
    overview:
      since: '2026-12-31T13:57:49.041306Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:57:38.868545Z'
    startedAt: '2026-12-31T13:57:49.255166Z'
    workflow: lock
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/accepted: 9a803367-fe64-4444-bf1c-68da7d9fe8e4/c5f0581a248b7641
      onelane.dev/heartbeat: c5f0581a248b7641/2
      onelane.dev/released: 9a803367-fe64-4444-bf1c-68da7d9fe8e4/0
    creationTimestamp: '2026-12-31T13:57:23Z'
    generation: 1
    name: command
    namespace: lock
    resourceVersion: '1446'
    uid: 9a803367-fe64-4444-bf1c-68da7d9fe8e4
  spec:
    concurrency:
      group: db
    lock:
      host: laptop
      reason: terraform
      user: alice
  status:
    arrival: 1410
    claim:
      cancelInProgress: false
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:57:48Z'
      message: The work under the lock succeeded.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:57:48Z'
      message: The work under the lock succeeded.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:57:24Z'
      message: The work under the lock succeeded.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:57:48Z'
      message: The work under the lock succeeded.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:57:48.391201Z'
    grantedAt: '2026-12-31T13:57:24.136816Z'
    group: db
    lock: {}
    message: The work under the lock succeeded.
    observedGeneration: 1
    overview:
      duration: 24s
    phase: Succeeded
    queuedAt: '2026-12-31T13:57:24Z'
    startedAt: '2026-12-31T13:57:24.369865Z'
    workflow: lock
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:57:39Z'
    generation: 1
    name: waiter
    namespace: lock
    resourceVersion: '1435'
    uid: 2a82825e-8de6-4ee9-bd01-e942a55b4f6a
  spec:
    concurrency:
      group: db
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
    arrival: 1430
    claim:
      cancelInProgress: false
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:57:39Z'
      message: Waiting for the group 'db'; kubectl onelane why -n lock waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:57:39Z'
      message: Waiting for the group 'db'; kubectl onelane why -n lock waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:57:39Z'
      message: Waiting for the group 'db'; kubectl onelane why -n lock waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:57:39Z'
      message: Waiting for the group 'db'; kubectl onelane why -n lock waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: db
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'db'; kubectl onelane why -n lock waiter shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:57:39.843418Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:57:39.843418Z'
    queuedAt: '2026-12-31T13:57:39.843418Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:57:24Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: db-7bdc25d1694ef984
    namespace: lock
    resourceVersion: '1451'
    uid: 53a01c6b-c19e-4bed-a80d-3ca7250728b4
  spec:
    group: db
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:57:24Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:57:24Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: db
    holder: by-hand
    holders:
    - about: 'locked by alice on laptop: reindex'
      kind: lock
      run: by-hand
      since: '2026-12-31T13:57:48Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-31T13:57:39Z'
    waiting: 1
leases:
- metadata:
    name: onelane-db-7bdc25d1694ef984
    namespace: lock
    uid: fa4f00c4-8895-451c-a6bd-5039e76d1a0e
    resourceVersion: '1447'
    creationTimestamp: '2026-12-31T13:57:24Z'
    labels:
      onelane.dev/group: db-7bdc25d1694ef984
    annotations:
      onelane.dev/ledger: '{"format":2,"group":"db","entries":[{"run":"by-hand","uid":"cd97bd46-a207-4cdd-bb26-684d2112b5c0","state":"holding","since":1798725468,"born":[1798725458.0,1427],"work":{"kind":"lock","about":"locked
        by alice on laptop: reindex","firm":true}},{"run":"waiter","uid":"2a82825e-8de6-4ee9-bd01-e942a55b4f6a","state":"waiting","since":1798725459,"born":[1798725459.0,1430]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: by-hand
