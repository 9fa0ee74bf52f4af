# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:54:02.339246Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:53:51Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: holder
    namespace: retrying
    resourceVersion: '900'
    uid: 1ac06f5b-eaa5-40c9-a1b4-8eaf066d51ff
  spec:
    concurrency: prod
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      main:
        retry:
          delay: 5m
          limit: 1
          reasons:
          - StepFailed
        steps:
        - run: printf 'no space left \377\n'; exit 3
    workflow: ship
  status:
    arrival: 859
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:52Z'
      message: 'Job main: Attempt 2 of 2 follows after 5m, as attempt 1 ended StepFailed: Container step-1 exited with code
        3; see kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:52Z'
      message: 'Job main: Attempt 2 of 2 follows after 5m, as attempt 1 ended StepFailed: Container step-1 exited with code
        3; see kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:53:52Z'
      message: 'Job main: Attempt 2 of 2 follows after 5m, as attempt 1 ended StepFailed: Container step-1 exited with code
        3; see kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:52Z'
      message: 'Job main: Attempt 2 of 2 follows after 5m, as attempt 1 ended StepFailed: Container step-1 exited with code
        3; see kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.'
      reason: Running
      status: 'False'
      type: Finished
    grantedAt: '2026-12-31T13:53:52.043187Z'
    group: prod
    jobs:
      main:
        attempt: 2
        earlierAttempts:
        - attempt: 1
          exitCode: 3
          finishedAt: '2026-12-31T13:53:53.063101Z'
          jobName: holder-main-c34cea39fe
          message: Container step-1 exited with code 3; see kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.
          podName: holder-main-c34cea39fe-tqhlh
          reason: StepFailed
          startedAt: '2026-12-31T13:53:53Z'
        message: 'Attempt 2 of 2 follows after 5m, as attempt 1 ended StepFailed: Container step-1 exited with code 3; see
          kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.'
        phase: Queued
        queuedAt: '2026-12-31T13:53:52.043187Z'
        retryAt: '2026-12-31T13:58:53.063101Z'
    message: 'Job main: Attempt 2 of 2 follows after 5m, as attempt 1 ended StepFailed: Container step-1 exited with code
      3; see kubectl logs -n retrying holder-main-c34cea39fe-tqhlh -c step-1.'
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:53:52.043187Z'
      turn: Holding
    phase: Running
    queuedAt: '2026-12-31T13:53:52Z'
    startedAt: '2026-12-31T13:53:53Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:53:51Z'
    generation: 1
    name: spent
    namespace: retrying
    resourceVersion: '945'
    uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
  spec:
    image: busybox:1.37
    jobs:
      main:
        retry:
          delay: 1s
          limit: 1
          reasons:
          - StepFailed
        steps:
        - run: printf 'no space left \377\n'; exit 3
  status:
    arrival: 858
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:51Z'
      message: 'Job main: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-2-xllbm
        -c step-1.'
      reason: StepFailed
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:57Z'
      message: 'Job main: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-2-xllbm
        -c step-1.'
      reason: StepFailed
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:53:57Z'
      message: 'Job main: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-2-xllbm
        -c step-1.'
      reason: StepFailed
      status: 'True'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:57Z'
      message: 'Job main: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-2-xllbm
        -c step-1.'
      reason: StepFailed
      status: 'True'
      type: Finished
    failureReason: JobFailed
    finishedAt: '2026-12-31T13:53:57.084587Z'
    jobs:
      main:
        attempt: 2
        earlierAttempts:
        - attempt: 1
          exitCode: 3
          finishedAt: '2026-12-31T13:53:53.083810Z'
          jobName: spent-main-c402cb792f
          message: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-xqpfl -c step-1.
          podName: spent-main-c402cb792f-xqpfl
          reason: StepFailed
          startedAt: '2026-12-31T13:53:53Z'
        exitCode: 3
        failureReason: JobFailed
        finishedAt: '2026-12-31T13:53:57.084587Z'
        jobName: spent-main-c402cb792f-2
        message: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-2-xllbm -c step-1.
        phase: Failed
        podName: spent-main-c402cb792f-2-xllbm
        podUid: c4db6b30-b3a4-46e8-a1da-b7cb37575d32
        queuedAt: '2026-12-31T13:53:51.563804Z'
        reason: StepFailed
        retryAt: '2026-12-31T13:53:54.085649Z'
        startedAt: '2026-12-31T13:53:57Z'
    message: 'Job main: Container step-1 exited with code 3; see kubectl logs -n retrying spent-main-c402cb792f-2-xllbm -c
      step-1.'
    observedGeneration: 1
    overview:
      duration: 4s
      jobs: 1/1
    phase: Failed
    queuedAt: '2026-12-31T13:53:51.563804Z'
    reason: StepFailed
    startedAt: '2026-12-31T13:53:53Z'
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:53:53Z'
    generation: 1
    name: waiter
    namespace: retrying
    resourceVersion: '910'
    uid: 826a7379-8f4c-4395-8c95-de998ce844d3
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
    arrival: 902
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:53Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n retrying waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:53Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n retrying waiter shows who is ahead.
      reason: Queued
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:53:53Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n retrying waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:53Z'
      message: Waiting for the group 'prod'; kubectl onelane why -n retrying waiter shows who is ahead.
      reason: Queued
      status: 'False'
      type: Finished
    group: prod
    jobs:
      main:
        phase: Pending
    message: Waiting for the group 'prod'; kubectl onelane why -n retrying waiter shows who is ahead.
    observedGeneration: 1
    overview:
      jobs: 0/1
      since: '2026-12-31T13:53:53.272450Z'
      turn: Waiting
    phase: Queued
    queueDeadline: '2026-12-31T16:53:53.272450Z'
    queuedAt: '2026-12-31T13:53:53.272450Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:53:52Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: retrying
    resourceVersion: '912'
    uid: f70faf78-618d-4c32-b812-26a3c599f502
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:52Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:52Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    holder: holder
    holders:
    - run: holder
      since: '2026-12-31T13:53:52Z'
    observedGeneration: 1
    queue:
    - run: waiter
      since: '2026-12-31T13:53:53Z'
    waiting: 1
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: retrying
    uid: ae8c6c1b-3369-4538-a5a8-98ea505edc75
    resourceVersion: '908'
    creationTimestamp: '2026-12-31T13:53:52Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","entries":[{"run":"holder","uid":"1ac06f5b-eaa5-40c9-a1b4-8eaf066d51ff","state":"holding","since":1798725232,"born":[1798725231.0,859]},{"run":"waiter","uid":"826a7379-8f4c-4395-8c95-de998ce844d3","state":"waiting","since":1798725233,"born":[1798725233.0,902]}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: holder
pods:
- metadata:
    name: holder-main-c34cea39fe-tqhlh
    generateName: holder-main-c34cea39fe-
    namespace: retrying
    uid: f7c5be75-4fe7-49b3-8d4b-7f28d5070eab
    resourceVersion: '922'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:52Z'
    labels:
      batch.kubernetes.io/controller-uid: 6ebbb47a-b933-4c3f-b2de-ed8da5f1fc37
      batch.kubernetes.io/job-name: holder-main-c34cea39fe
      controller-uid: 6ebbb47a-b933-4c3f-b2de-ed8da5f1fc37
      job-name: holder-main-c34cea39fe
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: 1ac06f5b-eaa5-40c9-a1b4-8eaf066d51ff
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-c34cea39fe
      uid: 6ebbb47a-b933-4c3f-b2de-ed8da5f1fc37
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1
    nodeName: node
  status:
    phase: Failed
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:54Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:52Z'
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:52Z'
      reason: PodFailed
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:52Z'
      reason: PodFailed
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:52Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 3
          reason: Error
          startedAt: '2026-12-31T13:53:52Z'
          finishedAt: '2026-12-31T13:53:52Z'
- metadata:
    name: spent-main-c402cb792f-2-xllbm
    generateName: spent-main-c402cb792f-2-
    namespace: retrying
    uid: c4db6b30-b3a4-46e8-a1da-b7cb37575d32
    resourceVersion: '949'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:56Z'
    labels:
      batch.kubernetes.io/controller-uid: 43cbfbea-65c7-4b04-896a-7099cc381334
      batch.kubernetes.io/job-name: spent-main-c402cb792f-2
      controller-uid: 43cbfbea-65c7-4b04-896a-7099cc381334
      job-name: spent-main-c402cb792f-2
      onelane.dev/job: main
      onelane.dev/run: spent
      onelane.dev/run-uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
    annotations:
      onelane.dev/run: spent
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: spent-main-c402cb792f-2
      uid: 43cbfbea-65c7-4b04-896a-7099cc381334
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1
    nodeName: node
  status:
    phase: Failed
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:58Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:56Z'
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:56Z'
      reason: PodFailed
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:56Z'
      reason: PodFailed
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:56Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 3
          reason: Error
          startedAt: '2026-12-31T13:53:56Z'
          finishedAt: '2026-12-31T13:53:56Z'
- metadata:
    name: spent-main-c402cb792f-xqpfl
    generateName: spent-main-c402cb792f-
    namespace: retrying
    uid: c22352b1-7f76-4ad6-b423-a323504790f6
    resourceVersion: '919'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:51Z'
    labels:
      batch.kubernetes.io/controller-uid: 45aff094-9ead-488c-b8ca-21ce468c34ef
      batch.kubernetes.io/job-name: spent-main-c402cb792f
      controller-uid: 45aff094-9ead-488c-b8ca-21ce468c34ef
      job-name: spent-main-c402cb792f
      onelane.dev/job: main
      onelane.dev/run: spent
      onelane.dev/run-uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
    annotations:
      onelane.dev/run: spent
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: spent-main-c402cb792f
      uid: 45aff094-9ead-488c-b8ca-21ce468c34ef
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: step-1
    nodeName: node
  status:
    phase: Failed
    conditions:
    - type: PodReadyToStartContainers
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:54Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:51Z'
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:51Z'
      reason: PodFailed
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:51Z'
      reason: PodFailed
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:51Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 3
          reason: Error
          startedAt: '2026-12-31T13:53:52Z'
          finishedAt: '2026-12-31T13:53:52Z'
configmaps:
- metadata:
    name: holder-main-c34cea39fe-logs
    namespace: retrying
    uid: 3365f837-a7fd-4c08-9f2a-18255de3ad21
    resourceVersion: '906'
    creationTimestamp: '2026-12-31T13:53:53Z'
    labels:
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: 1ac06f5b-eaa5-40c9-a1b4-8eaf066d51ff
    ownerReferences:
    - apiVersion: onelane.dev/v1alpha1
      kind: WorkflowRun
      name: holder
      uid: 1ac06f5b-eaa5-40c9-a1b4-8eaf066d51ff
      controller: true
  immutable: true
  data:
    steps.json: '[{"name":"step-1"}]'
  binaryData:
    step-1: bm8gc3BhY2UgbGVmdCD/Cg==
- metadata:
    name: spent-main-c402cb792f-2-logs
    namespace: retrying
    uid: 2241098a-45fc-41f4-b4c7-13a4f8fb65d2
    resourceVersion: '944'
    creationTimestamp: '2026-12-31T13:53:57Z'
    labels:
      onelane.dev/job: main
      onelane.dev/run: spent
      onelane.dev/run-uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
    ownerReferences:
    - apiVersion: onelane.dev/v1alpha1
      kind: WorkflowRun
      name: spent
      uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
      controller: true
  immutable: true
  data:
    steps.json: '[{"name":"step-1"}]'
  binaryData:
    step-1: bm8gc3BhY2UgbGVmdCD/Cg==
- metadata:
    name: spent-main-c402cb792f-logs
    namespace: retrying
    uid: 8e6afb35-fd3b-4aa7-be55-58c1397e4926
    resourceVersion: '905'
    creationTimestamp: '2026-12-31T13:53:53Z'
    labels:
      onelane.dev/job: main
      onelane.dev/run: spent
      onelane.dev/run-uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
    ownerReferences:
    - apiVersion: onelane.dev/v1alpha1
      kind: WorkflowRun
      name: spent
      uid: 44097f72-b6c9-47c6-a638-9d15c35021b4
      controller: true
  immutable: true
  data:
    steps.json: '[{"name":"step-1"}]'
  binaryData:
    step-1: bm8gc3BhY2UgbGVmdCD/Cg==
