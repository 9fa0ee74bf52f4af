# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:54:31.013621Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:54:26Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    labels:
      onelane.dev/rerun: sweep
    name: again
    namespace: sweep
    resourceVersion: '1116'
    uid: 74d6a06c-d7dd-439b-b0f6-0a43a98709fe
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
    rerunOf:
      name: sweep
      runAttempt: 2
      runId: c883d055-892f-4a98-af28-b146ae0fc053
      succeeded:
        train[0]:
          matrix:
            depth: 1
          outputs:
            loss: '1'
        train[1]:
          matrix:
            depth: 2
          outputs:
            loss: '2'
        train[2]:
          matrix:
            depth: 3
          outputs:
            loss: '3'
        train[3]:
          matrix:
            depth: 4
          outputs:
            loss: '4'
  status:
    arrival: 1093
    conditions:
    - lastTransitionTime: '2026-12-31T13:54:26Z'
      message: 'Job train[4]: Running in pod again-train-4-1727ae473c-95s4c.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:26Z'
      message: 'Job train[4]: Running in pod again-train-4-1727ae473c-95s4c.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:26Z'
      message: 'Job train[4]: Running in pod again-train-4-1727ae473c-95s4c.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:54:26Z'
      message: 'Job train[4]: Running in pod again-train-4-1727ae473c-95s4c.'
      reason: Running
      status: 'False'
      type: Finished
    jobs:
      best:
        phase: Pending
      train[0]:
        finishedAt: '2026-12-31T13:54:26.255573Z'
        matrix:
          depth: 1
        message: Not executed again, as it had succeeded in sweep.
        outputs:
          loss: '1'
        phase: Succeeded
        reused: true
      train[1]:
        finishedAt: '2026-12-31T13:54:26.255573Z'
        matrix:
          depth: 2
        message: Not executed again, as it had succeeded in sweep.
        outputs:
          loss: '2'
        phase: Succeeded
        reused: true
      train[2]:
        finishedAt: '2026-12-31T13:54:26.255573Z'
        matrix:
          depth: 3
        message: Not executed again, as it had succeeded in sweep.
        outputs:
          loss: '3'
        phase: Succeeded
        reused: true
      train[3]:
        finishedAt: '2026-12-31T13:54:26.255573Z'
        matrix:
          depth: 4
        message: Not executed again, as it had succeeded in sweep.
        outputs:
          loss: '4'
        phase: Succeeded
        reused: true
      train[4]:
        claim:
          cancelInProgress: false
          queue: single
        grantedAt: '2026-12-31T13:54:26.255573Z'
        group: gpus
        jobName: again-train-4-1727ae473c
        matrix:
          depth: 5
        message: Running in pod again-train-4-1727ae473c-95s4c.
        phase: Running
        podName: again-train-4-1727ae473c-95s4c
        podUid: a69b7c74-2e43-4a16-988f-d0cd4252f806
        queuedAt: '2026-12-31T13:54:26.255573Z'
        startedAt: '2026-12-31T13:54:28Z'
    message: 'Job train[4]: Running in pod again-train-4-1727ae473c-95s4c.'
    observedGeneration: 1
    overview:
      group: gpus
      jobs: 4/6
      since: '2026-12-31T13:54:26.255573Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:54:26.255573Z'
    startedAt: '2026-12-31T13:54:28Z'
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    annotations:
      onelane.dev/cancel-job.572f568b9d: train[4]
      onelane.dev/cancel-reason.572f568b9d: too deep
      onelane.dev/cancel-user.572f568b9d: alice
    creationTimestamp: '2026-12-31T13:54:06Z'
    generation: 1
    name: sweep
    namespace: sweep
    resourceVersion: '1082'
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
      message: 'Job train[4]: Canceled by alice: too deep.'
      reason: CanceledByUser
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:54:21Z'
      message: 'Job train[4]: Canceled by alice: too deep.'
      reason: CanceledByUser
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:54:21Z'
      message: 'Job train[4]: Canceled by alice: too deep.'
      reason: CanceledByUser
      status: 'True'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:54:21Z'
      message: 'Job train[4]: Canceled by alice: too deep.'
      reason: CanceledByUser
      status: 'True'
      type: Finished
    failureReason: Canceled
    finishedAt: '2026-12-31T13:54:21.240892Z'
    jobs:
      best:
        finishedAt: '2026-12-31T13:54:21.240892Z'
        message: Skipped, as an earlier job did not succeed.
        phase: Skipped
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
        exitCode: 0
        finishedAt: '2026-12-31T13:54:16.146493Z'
        grantedAt: '2026-12-31T13:54:09.258051Z'
        group: gpus
        jobName: sweep-train-1-5bd9064e07
        matrix:
          depth: 2
        message: All steps succeeded.
        outputs:
          loss: '2'
        pausedSeconds: 2.261169
        phase: Succeeded
        podName: sweep-train-1-5bd9064e07-nfgfw
        podUid: ee49dd8f-28f9-40c1-8b5e-fa2b9ad5a415
        queuedAt: '2026-12-31T13:54:06.996882Z'
        startedAt: '2026-12-31T13:54:10Z'
      train[2]:
        claim:
          cancelInProgress: false
          queue: single
        exitCode: 0
        finishedAt: '2026-12-31T13:54:18.199877Z'
        grantedAt: '2026-12-31T13:54:16.289771Z'
        group: gpus
        jobName: sweep-train-2-77e465b6fb
        matrix:
          depth: 3
        message: All steps succeeded.
        outputs:
          loss: '3'
        pausedSeconds: 9.292889
        phase: Succeeded
        podName: sweep-train-2-77e465b6fb-9q7xs
        podUid: 55c4e707-827d-49b6-a9f1-ffe4634573a3
        queuedAt: '2026-12-31T13:54:06.996882Z'
        startedAt: '2026-12-31T13:54:17Z'
      train[3]:
        claim:
          cancelInProgress: false
          queue: single
        exitCode: 0
        finishedAt: '2026-12-31T13:54:21.240892Z'
        grantedAt: '2026-12-31T13:54:18.477457Z'
        group: gpus
        jobName: sweep-train-3-74b44652e2
        matrix:
          depth: 4
        message: All steps succeeded.
        outputs:
          loss: '4'
        pausedSeconds: 11.480575
        phase: Succeeded
        podName: sweep-train-3-74b44652e2-tslhb
        podUid: 10cd17c4-3f6b-4276-80e7-67c886e3cbaa
        queuedAt: '2026-12-31T13:54:06.996882Z'
        startedAt: '2026-12-31T13:54:20Z'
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
    message: 'Job train[4]: Canceled by alice: too deep.'
    observedGeneration: 1
    overview:
      duration: 13s
      group: gpus
      jobs: 6/6
    phase: Failed
    queuedAt: '2026-12-31T13:54:06.996882Z'
    reason: CanceledByUser
    startedAt: '2026-12-31T13:54:08Z'
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:54:06Z'
    generation: 1
    name: gpus
    namespace: sweep
    resourceVersion: '1107'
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
    holder: again/train[4]
    holders:
    - job: train[4]
      run: again
      since: '2026-12-31T13:54:26Z'
    observedGeneration: 1
    waiting: 0
leases:
- metadata:
    name: onelane-gpus-c6bdb678aeb8d845
    namespace: sweep
    uid: 63b3c4b2-10dd-4646-b08b-9e35d2b9e027
    resourceVersion: '1094'
    creationTimestamp: '2026-12-31T13:54:26Z'
    labels:
      onelane.dev/group: gpus-c6bdb678aeb8d845
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"gpus","entries":[{"run":"again","uid":"74d6a06c-d7dd-439b-b0f6-0a43a98709fe","state":"holding","since":1798725266,"born":[1798725266.0,1093],"job":"train[4]","lineage":"672851dbc72d"}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: again/train[4]
pods:
- metadata:
    name: again-train-4-1727ae473c-95s4c
    generateName: again-train-4-1727ae473c-
    namespace: sweep
    uid: a69b7c74-2e43-4a16-988f-d0cd4252f806
    resourceVersion: '1115'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:26Z'
    labels:
      batch.kubernetes.io/controller-uid: afc1ed44-4bdc-4916-b775-e6aa9cfd24dd
      batch.kubernetes.io/job-name: again-train-4-1727ae473c
      controller-uid: afc1ed44-4bdc-4916-b775-e6aa9cfd24dd
      job-name: again-train-4-1727ae473c
      onelane.dev/job: train
      onelane.dev/run: again
      onelane.dev/run-uid: 74d6a06c-d7dd-439b-b0f6-0a43a98709fe
    annotations:
      onelane.dev/run: again
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: again-train-4-1727ae473c
      uid: afc1ed44-4bdc-4916-b775-e6aa9cfd24dd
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
      lastTransitionTime: '2026-12-31T13:54:28Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:26Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:28Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:28Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:26Z'
    containerStatuses:
    - name: step-1-fit
      state:
        running:
          startedAt: '2026-12-31T13:54:27Z'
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
    resourceVersion: '1049'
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
      lastTransitionTime: '2026-12-31T13:54:17Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:09Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:16Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:16Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:09Z'
    containerStatuses:
    - name: step-1-fit
      state:
        terminated:
          exitCode: 0
          reason: Completed
          message: 'loss=2

            '
          startedAt: '2026-12-31T13:54:09Z'
          finishedAt: '2026-12-31T13:54:15Z'
- metadata:
    name: sweep-train-2-77e465b6fb-9q7xs
    generateName: sweep-train-2-77e465b6fb-
    namespace: sweep
    uid: 55c4e707-827d-49b6-a9f1-ffe4634573a3
    resourceVersion: '1076'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:16Z'
    labels:
      batch.kubernetes.io/controller-uid: 234db682-376c-4d4a-86bc-a5e23b6b6e7e
      batch.kubernetes.io/job-name: sweep-train-2-77e465b6fb
      controller-uid: 234db682-376c-4d4a-86bc-a5e23b6b6e7e
      job-name: sweep-train-2-77e465b6fb
      onelane.dev/job: train
      onelane.dev/run: sweep
      onelane.dev/run-uid: c883d055-892f-4a98-af28-b146ae0fc053
    annotations:
      onelane.dev/run: sweep
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: sweep-train-2-77e465b6fb
      uid: 234db682-376c-4d4a-86bc-a5e23b6b6e7e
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
      lastTransitionTime: '2026-12-31T13:54:19Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:16Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:18Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:18Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:16Z'
    containerStatuses:
    - name: step-1-fit
      state:
        terminated:
          exitCode: 0
          reason: Completed
          message: 'loss=3

            '
          startedAt: '2026-12-31T13:54:16Z'
          finishedAt: '2026-12-31T13:54:17Z'
- metadata:
    name: sweep-train-3-74b44652e2-tslhb
    generateName: sweep-train-3-74b44652e2-
    namespace: sweep
    uid: 10cd17c4-3f6b-4276-80e7-67c886e3cbaa
    resourceVersion: '1089'
    generation: 2
    creationTimestamp: '2026-12-31T13:54:18Z'
    labels:
      batch.kubernetes.io/controller-uid: 2b32104d-2ff6-4941-bc70-c5c179451b32
      batch.kubernetes.io/job-name: sweep-train-3-74b44652e2
      controller-uid: 2b32104d-2ff6-4941-bc70-c5c179451b32
      job-name: sweep-train-3-74b44652e2
      onelane.dev/job: train
      onelane.dev/run: sweep
      onelane.dev/run-uid: c883d055-892f-4a98-af28-b146ae0fc053
    annotations:
      onelane.dev/run: sweep
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: sweep-train-3-74b44652e2
      uid: 2b32104d-2ff6-4941-bc70-c5c179451b32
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
      lastTransitionTime: '2026-12-31T13:54:22Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:18Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:21Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:21Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:54:18Z'
    containerStatuses:
    - name: step-1-fit
      state:
        terminated:
          exitCode: 0
          reason: Completed
          message: 'loss=4

            '
          startedAt: '2026-12-31T13:54:19Z'
          finishedAt: '2026-12-31T13:54:20Z'
