# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:53:18.370066Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:38Z'
    generation: 1
    name: holder
    namespace: promoted
    resourceVersion: '659'
    uid: b48e428d-d142-484a-851f-c9ca5cb50743
  spec:
    concurrency: preview-7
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
    arrival: 595
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:56Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:56Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:56Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:52:56.773447Z'
    grantedAt: '2026-12-31T13:52:39.598669Z'
    group: preview-7
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:52:56.773447Z'
        jobName: holder-main-de43c3b5cc
        message: All steps succeeded.
        phase: Succeeded
        podName: holder-main-de43c3b5cc-g9k5r
        podUid: 1ee4ec8c-e534-466c-8411-5106713d9979
        queuedAt: '2026-12-31T13:52:39.598669Z'
        startedAt: '2026-12-31T13:52:41.735654Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 15s
      jobs: 1/1
    phase: Succeeded
    queuedAt: '2026-12-31T13:52:39Z'
    startedAt: '2026-12-31T13:52:41.735654Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:42Z'
    generation: 1
    name: hotfix
    namespace: promoted
    resourceVersion: '686'
    uid: 811e61bc-6447-47b9-ae9b-03c981c21da1
  spec:
    concurrency: preview-7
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
    arrival: 633
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:58Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:58Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:43Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:52:58Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:52:58.787964Z'
    grantedAt: '2026-12-31T13:52:56.928139Z'
    group: preview-7
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:52:58.787964Z'
        jobName: hotfix-main-0a9964b40e
        message: All steps succeeded.
        phase: Succeeded
        podName: hotfix-main-0a9964b40e-d75s7
        podUid: 192530ff-ce4f-4ff8-aa08-2d6dc29d35f5
        queuedAt: '2026-12-31T13:52:56.928139Z'
        startedAt: '2026-12-31T13:52:58Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 1s
      jobs: 1/1
    pauseEndedAt: '2026-12-31T13:52:52.994779Z'
    pauseStartedAt: '2026-12-31T13:52:48.972248Z'
    pausedSeconds: 4.022531
    phase: Succeeded
    promotion:
      order: 1
      reason: checkout is down
      run: hotfix
      throughPause: true
      time: '2026-12-31T13:52:52.888653Z'
      user: alice
    queuedAt: '2026-12-31T13:52:43Z'
    startedAt: '2026-12-31T13:52:58Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:42Z'
    generation: 1
    name: urgent
    namespace: promoted
    resourceVersion: '723'
    uid: 2b966410-9279-40ef-bfbd-e042c32670bb
  spec:
    concurrency:
      group: preview-7
      priority: 5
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
    arrival: 627
    claim:
      cancelInProgress: false
      priority: 5
      queue: max
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:09Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:09Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:09Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:53:09.849299Z'
    grantedAt: '2026-12-31T13:53:07.651165Z'
    group: preview-7
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:53:09.849299Z'
        jobName: urgent-main-e72a66dc28
        message: All steps succeeded.
        phase: Succeeded
        podName: urgent-main-e72a66dc28-9kslw
        podUid: 6cf88e79-eb6e-40b4-9d50-ed3ed7f608b8
        queuedAt: '2026-12-31T13:53:07.651165Z'
        startedAt: '2026-12-31T13:53:09.849299Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 0s
      jobs: 1/1
    pauseEndedAt: '2026-12-31T13:53:07.483767Z'
    pauseStartedAt: '2026-12-31T13:52:48.967539Z'
    pausedSeconds: 18.516228
    phase: Succeeded
    queuedAt: '2026-12-31T13:52:42.805874Z'
    startedAt: '2026-12-31T13:53:09.849299Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:52:41Z'
    generation: 1
    name: waiter
    namespace: promoted
    resourceVersion: '753'
    uid: c8a6e73a-6419-406b-bd1d-4e06f639e759
  spec:
    concurrency: preview-7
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
    arrival: 623
    claim:
      cancelInProgress: false
      queue: single
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:12Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:12Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:52:42Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:12Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:53:12.880360Z'
    grantedAt: '2026-12-31T13:53:10.410579Z'
    group: preview-7
    jobs:
      main:
        exitCode: 0
        finishedAt: '2026-12-31T13:53:12.880360Z'
        jobName: waiter-main-c1b7f3cd64
        message: All steps succeeded.
        phase: Succeeded
        podName: waiter-main-c1b7f3cd64-9cz7k
        podUid: 967c837a-696e-4c3c-a19a-e0a7639d11f0
        queuedAt: '2026-12-31T13:53:10.410579Z'
        startedAt: '2026-12-31T13:53:12.880360Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 0s
      jobs: 1/1
    pauseEndedAt: '2026-12-31T13:53:07.469433Z'
    pauseStartedAt: '2026-12-31T13:52:48.964029Z'
    pausedSeconds: 18.505404
    phase: Succeeded
    queuedAt: '2026-12-31T13:52:42Z'
    startedAt: '2026-12-31T13:53:12.880360Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    annotations:
      onelane.dev/pause: '{"user":"alice","paused":false,"time":"2026-12-31T13:53:07.414374Z"}'
    creationTimestamp: '2026-12-31T13:52:39Z'
    generation: 3
    labels:
      onelane.dev/automatic: 'true'
    name: preview-7-fee19a7462ab5838
    namespace: promoted
    resourceVersion: '757'
    uid: 507a5a4f-c844-4000-91de-5045677b350a
  spec:
    group: preview-7
    limit: 1
    paused: false
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:40Z'
      message: The policy of previews is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:40Z'
      message: The policy of previews is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: preview-7
    idleSince: '2026-12-31T13:53:13Z'
    lastChange:
      paused: false
      time: '2026-12-31T13:53:07.414374Z'
      user: alice
    limit: 1
    observedGeneration: 3
    ruledBy: previews
    waiting: 0
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:52:38Z'
    generation: 1
    name: previews
    namespace: promoted
    resourceVersion: '596'
    uid: 50fd5357-003e-4635-9ebe-e46a7522f0b6
  spec:
    limit: 1
    pattern: preview-*
    queue: max
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:52:39Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: preview-*
    observedGeneration: 1
pods:
- metadata:
    name: holder-main-de43c3b5cc-g9k5r
    generateName: holder-main-de43c3b5cc-
    namespace: promoted
    uid: 1ee4ec8c-e534-466c-8411-5106713d9979
    resourceVersion: '682'
    generation: 2
    creationTimestamp: '2026-12-31T13:52:39Z'
    labels:
      batch.kubernetes.io/controller-uid: e4d2ee84-b942-41d5-aad8-969d1e6b45e1
      batch.kubernetes.io/job-name: holder-main-de43c3b5cc
      controller-uid: e4d2ee84-b942-41d5-aad8-969d1e6b45e1
      job-name: holder-main-de43c3b5cc
      onelane.dev/job: main
      onelane.dev/run: holder
      onelane.dev/run-uid: b48e428d-d142-484a-851f-c9ca5cb50743
    annotations:
      onelane.dev/run: holder
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: holder-main-de43c3b5cc
      uid: e4d2ee84-b942-41d5-aad8-969d1e6b45e1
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
      lastTransitionTime: '2026-12-31T13:52:57Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:40Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:56Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:56Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:40Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:52:41Z'
          finishedAt: '2026-12-31T13:52:56Z'
- metadata:
    name: hotfix-main-0a9964b40e-d75s7
    generateName: hotfix-main-0a9964b40e-
    namespace: promoted
    uid: 192530ff-ce4f-4ff8-aa08-2d6dc29d35f5
    resourceVersion: '694'
    generation: 2
    creationTimestamp: '2026-12-31T13:52:56Z'
    labels:
      batch.kubernetes.io/controller-uid: 3053bd88-c6a6-40d3-8586-617bd3cdb7a8
      batch.kubernetes.io/job-name: hotfix-main-0a9964b40e
      controller-uid: 3053bd88-c6a6-40d3-8586-617bd3cdb7a8
      job-name: hotfix-main-0a9964b40e
      onelane.dev/job: main
      onelane.dev/run: hotfix
      onelane.dev/run-uid: 811e61bc-6447-47b9-ae9b-03c981c21da1
    annotations:
      onelane.dev/run: hotfix
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: hotfix-main-0a9964b40e
      uid: 3053bd88-c6a6-40d3-8586-617bd3cdb7a8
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
      lastTransitionTime: '2026-12-31T13:53:00Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:57Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:57Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:57Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:52:57Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:52:57Z'
          finishedAt: '2026-12-31T13:52:57Z'
- metadata:
    name: urgent-main-e72a66dc28-9kslw
    generateName: urgent-main-e72a66dc28-
    namespace: promoted
    uid: 6cf88e79-eb6e-40b4-9d50-ed3ed7f608b8
    resourceVersion: '747'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:07Z'
    labels:
      batch.kubernetes.io/controller-uid: 103ca5fe-40cc-4b47-b6be-46a672e8b721
      batch.kubernetes.io/job-name: urgent-main-e72a66dc28
      controller-uid: 103ca5fe-40cc-4b47-b6be-46a672e8b721
      job-name: urgent-main-e72a66dc28
      onelane.dev/job: main
      onelane.dev/run: urgent
      onelane.dev/run-uid: 2b966410-9279-40ef-bfbd-e042c32670bb
    annotations:
      onelane.dev/run: urgent
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: urgent-main-e72a66dc28
      uid: 103ca5fe-40cc-4b47-b6be-46a672e8b721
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
      lastTransitionTime: '2026-12-31T13:53:11Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:08Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:08Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:08Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:08Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:53:09Z'
          finishedAt: '2026-12-31T13:53:09Z'
- metadata:
    name: waiter-main-c1b7f3cd64-9cz7k
    generateName: waiter-main-c1b7f3cd64-
    namespace: promoted
    uid: 967c837a-696e-4c3c-a19a-e0a7639d11f0
    resourceVersion: '761'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:10Z'
    labels:
      batch.kubernetes.io/controller-uid: 7fe10b38-56e7-490b-a742-d6f6b2bbae9e
      batch.kubernetes.io/job-name: waiter-main-c1b7f3cd64
      controller-uid: 7fe10b38-56e7-490b-a742-d6f6b2bbae9e
      job-name: waiter-main-c1b7f3cd64
      onelane.dev/job: main
      onelane.dev/run: waiter
      onelane.dev/run-uid: c8a6e73a-6419-406b-bd1d-4e06f639e759
    annotations:
      onelane.dev/run: waiter
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: waiter-main-c1b7f3cd64
      uid: 7fe10b38-56e7-490b-a742-d6f6b2bbae9e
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
      lastTransitionTime: '2026-12-31T13:53:14Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:11Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:11Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:11Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:11Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:53:12Z'
          finishedAt: '2026-12-31T13:53:12Z'
