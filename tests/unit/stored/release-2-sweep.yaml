# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:54:15.479288Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/cancel-job.572f568b9d: train[4]
      onelane.dev/cancel-reason.572f568b9d: too deep
      onelane.dev/cancel-user.572f568b9d: alice
    creationTimestamp: '2026-12-31T13:54:06Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: sweep
    namespace: sweep
    resourceVersion: '1018'
    uid: c883d055-892f-4a98-af28-b146ae0fc053
  spec:
    image: busybox:1.37
    jobs:
      best:
        needs: train
        steps:
        - run: echo ${{ join(legs.train.*.outputs.loss) }}
      train:
        concurrency: gpus
        outputs:
          loss: ${{ steps.fit.outputs.loss }}
        steps:
        - id: fit
          run: until [ -e /tmp/done ]; do sleep 0.1; done; echo "loss=${{ matrix.depth }}" >> "$GITHUB_OUTPUT"
        strategy:
          failFast: false
          matrix:
            depth:
            - 1
            - 2
            - 3
            - 4
            - 5
  status:
    arrival: 961
    conditions:
    - lastTransitionTime: '2026-12-31T13:54:06Z'
      message: 'Job train[2] (and 2 more): Waiting for the group ''gpus''; kubectl onelane why -n sweep sweep shows who is
        ahead.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:06Z'
      message: 'Job train[2] (and 2 more): Waiting for the group ''gpus''; kubectl onelane why -n sweep sweep shows who is
        ahead.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:06Z'
      message: 'Job train[2] (and 2 more): Waiting for the group ''gpus''; kubectl onelane why -n sweep sweep shows who is
        ahead.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:54:06Z'
      message: 'Job train[2] (and 2 more): Waiting for the group ''gpus''; kubectl onelane why -n sweep sweep shows who is
        ahead.'
      reason: Running
      status: 'False'
      type: Finished
    jobs:
      best:
        phase: Pending
      train[0]:
        claim:
          cancelInProgress: false
          queue: single
        exitCode: 0
        finishedAt: '2026-12-31T13:54:09.122223Z'
        grantedAt: '2026-12-31T13:54:06.996882Z'
        group: gpus
        jobName: sweep-train-0-6f0783fd69
        matrix:
          depth: 1
        message: All steps succeeded.
        outputs:
          loss: '1'
        phase: Succeeded
        podName: sweep-train-0-6f0783fd69-l7rqv
        podUid: f30eca78-c294-41b6-af33-e57236c52e3e
        queuedAt: '2026-12-31T13:54:06.996882Z'
        startedAt: '2026-12-31T13:54:08Z'
      train[1]:
        claim:
          cancelInProgress: false
          queue: single
        grantedAt: '2026-12-31T13:54:09.258051Z'
        group: gpus
        jobName: sweep-train-1-5bd9064e07
        matrix:
          depth: 2
        message: Running in pod sweep-train-1-5bd9064e07-nfgfw.
        pausedSeconds: 2.261169
        phase: Running
        podName: sweep-train-1-5bd9064e07-nfgfw
        podUid: ee49dd8f-28f9-40c1-8b5e-fa2b9ad5a415
        queuedAt: '2026-12-31T13:54:06.996882Z'
        startedAt: '2026-12-31T13:54:10Z'
      train[2]:
        claim:
          cancelInProgress: false
          queue: single
        group: gpus
        matrix:
          depth: 3
        message: Waiting for the group 'gpus'; kubectl onelane why -n sweep sweep shows who is ahead.
        pausedSince: '2026-12-31T13:54:06.996882Z'
        phase: Queued
        queuedAt: '2026-12-31T13:54:06.996882Z'
      train[3]:
        claim:
          cancelInProgress: false
          queue: single
        group: gpus
        matrix:
          depth: 4
        message: Waiting for the group 'gpus', and held back until its queue has room.
        pausedSince: '2026-12-31T13:54:06.996882Z'
        phase: Queued
        queuedAt: '2026-12-31T13:54:06.996882Z'
      train[4]:
        claim:
          cancelInProgress: false
          queue: single
        failureReason: Canceled
        finishedAt: '2026-12-31T13:54:12.575353Z'
        group: gpus
        matrix:
          depth: 5
        message: 'Canceled by alice: too deep.'
        phase: Failed
        queuedAt: '2026-12-31T13:54:06.996882Z'
        reason: CanceledByUser
        stop:
          message: 'Canceled by alice: too deep.'
          reason: CanceledByUser
    message: 'Job train[2] (and 2 more): Waiting for the group ''gpus''; kubectl onelane why -n sweep sweep shows who is ahead.'
    observedGeneration: 1
    overview:
      group: gpus
      jobs: 2/6
      since: '2026-12-31T13:54:06.996882Z'
      turn: Waiting
    phase: Running
    queuedAt: '2026-12-31T13:54:06.996882Z'
    startedAt: '2026-12-31T13:54:08Z'
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:54:06Z'
    generation: 1
    name: gpus
    namespace: sweep
    resourceVersion: '1001'
    uid: 83bbdce2-c036-463e-ad24-afa215927178
  spec:
    limit: 1
    maxPending: 1
    queue: max
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:54:06Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:06Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: gpus
    holder: sweep/train[1]
    holders:
    - job: train[1]
      run: sweep
      since: '2026-12-31T13:54:09Z'
    observedGeneration: 1
    queue:
    - job: train[2]
      run: sweep
      since: '2026-12-31T13:54:09Z'
    waiting: 1
leases:
- metadata:
    name: onelane-gpus-c6bdb678aeb8d845
    namespace: sweep
    uid: 4fb7940b-69f4-4cc1-8805-f810865f9318
    resourceVersion: '990'
    creationTimestamp: '2026-12-31T13:54:06Z'
    labels:
      onelane.dev/group: gpus-c6bdb678aeb8d845
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"gpus","entries":[{"run":"sweep","uid":"c883d055-892f-4a98-af28-b146ae0fc053","state":"holding","since":1798725249,"born":[1798725246.0,961],"job":"train[1]","lineage":"672851dbc72d"},{"run":"sweep","uid":"c883d055-892f-4a98-af28-b146ae0fc053","state":"waiting","since":1798725249,"born":[1798725246.0,961],"job":"train[2]","lineage":"672851dbc72d"}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: sweep/train[1]
pods:
- metadata:
    name: sweep-train-0-6f0783fd69-l7rqv
    generateName: sweep-train-0-6f0783fd69-
    namespace: sweep
    uid: f30eca78-c294-41b6-af33-e57236c52e3e
    resourceVersion: '1013'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:07Z'
    labels:
      batch.kubernetes.io/controller-uid: 421e7af4-707b-42d7-883c-ffa5d8704e3c
      batch.kubernetes.io/job-name: sweep-train-0-6f0783fd69
      controller-uid: 421e7af4-707b-42d7-883c-ffa5d8704e3c
      job-name: sweep-train-0-6f0783fd69
      onelane.dev/job: train
      onelane.dev/run: sweep
      onelane.dev/run-uid: c883d055-892f-4a98-af28-b146ae0fc053
    annotations:
      onelane.dev/run: sweep
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: sweep-train-0-6f0783fd69
      uid: 421e7af4-707b-42d7-883c-ffa5d8704e3c
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1-fit
    nodeName: node
  status:
    phase: Succeeded
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:10Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:07Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:09Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:09Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:07Z'
    containerStatuses:
    - name: step-1-fit
      state:
        terminated:
          exitCode: 0
          reason: Completed
          message: 'loss=1

            '
          startedAt: '2026-12-31T13:54:07Z'
          finishedAt: '2026-12-31T13:54:08Z'
- metadata:
    name: sweep-train-1-5bd9064e07-nfgfw
    generateName: sweep-train-1-5bd9064e07-
    namespace: sweep
    uid: ee49dd8f-28f9-40c1-8b5e-fa2b9ad5a415
    resourceVersion: '1008'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:09Z'
    labels:
      batch.kubernetes.io/controller-uid: c27088f6-cdd7-4594-8773-13e8586290dc
      batch.kubernetes.io/job-name: sweep-train-1-5bd9064e07
      controller-uid: c27088f6-cdd7-4594-8773-13e8586290dc
      job-name: sweep-train-1-5bd9064e07
      onelane.dev/job: train
      onelane.dev/run: sweep
      onelane.dev/run-uid: c883d055-892f-4a98-af28-b146ae0fc053
    annotations:
      onelane.dev/run: sweep
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: sweep-train-1-5bd9064e07
      uid: c27088f6-cdd7-4594-8773-13e8586290dc
      controller: true
      blockOwnerDeletion: true
    finalizers:
    - batch.kubernetes.io/job-tracking
  spec:
    containers:
    - name: step-1-fit
    nodeName: node
  status:
    phase: Running
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:10Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:09Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:10Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:10Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:09Z'
    containerStatuses:
    - name: step-1-fit
      state:
        running:
          startedAt: '2026-12-31T13:54:09Z'
