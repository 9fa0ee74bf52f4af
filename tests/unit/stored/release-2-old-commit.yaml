# Objects as commit 40ed899 wrote them, with the pods trimmed. Never edit them.
storedAt: '2026-12-31T13:53:39.635896Z'
workflowruns:
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:53:32Z'
    generation: 1
    name: newer
    namespace: old-commit
    resourceVersion: '823'
    uid: 15a21558-8889-4bac-9f62-c69373d831ef
  spec:
    github:
      ref: refs/heads/main
      sha: '6666666666666666666666666666666666666666'
    image: busybox:1.37
    jobs:
      deploy:
        concurrency: prod
        steps:
        - run: 'true'
    workflow: ship
  status:
    arrival: 797
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:33Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:33Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:53:32Z'
      message: No job failed.
      reason: Succeeded
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:33Z'
      message: No job failed.
      reason: Succeeded
      status: 'True'
      type: Finished
    finishedAt: '2026-12-31T13:53:33.972787Z'
    jobs:
      deploy:
        claim:
          cancelInProgress: false
          queue: single
        exitCode: 0
        finishedAt: '2026-12-31T13:53:33.972787Z'
        grantedAt: '2026-12-31T13:53:32.251647Z'
        group: prod
        jobName: newer-deploy-4142ce4961
        message: All steps succeeded.
        phase: Succeeded
        podName: newer-deploy-4142ce4961-hktnx
        podUid: 2159e258-cf54-4061-adbf-1d0a56256b3e
        queuedAt: '2026-12-31T13:53:32.251647Z'
        startedAt: '2026-12-31T13:53:33.972787Z'
    message: No job failed.
    observedGeneration: 1
    overview:
      duration: 0s
      group: prod
      jobs: 1/1
    phase: Succeeded
    queuedAt: '2026-12-31T13:53:32.251647Z'
    startedAt: '2026-12-31T13:53:33.972787Z'
    workflow: ship
- apiVersion: onelane.dev/v1alpha1
  kind: WorkflowRun
  metadata:
    creationTimestamp: '2026-12-31T13:53:28Z'
    finalizers:
    - onelane.dev/wait-for-pods
    generation: 1
    name: older
    namespace: old-commit
    resourceVersion: '795'
    uid: 3d08fbdd-af78-443e-986f-161ebcefd0f8
  spec:
    github:
      ref: refs/heads/main
      sha: '5555555555555555555555555555555555555555'
    image: busybox:1.37
    jobs:
      build:
        steps:
        - run: until [ -e /tmp/done ]; do sleep 0.1; done
      deploy:
        concurrency: prod
        needs: build
        steps:
        - run: 'true'
    workflow: ship
  status:
    arrival: 774
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:29Z'
      message: 'Job build: Running in pod older-build-5684475fe6-cp4kz.'
      reason: Running
      status: 'False'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:29Z'
      message: 'Job build: Running in pod older-build-5684475fe6-cp4kz.'
      reason: Running
      status: 'True'
      type: Reconciling
    - lastTransitionTime: '2026-12-31T13:53:29Z'
      message: 'Job build: Running in pod older-build-5684475fe6-cp4kz.'
      reason: Running
      status: 'False'
      type: Stalled
    - lastTransitionTime: '2026-12-31T13:53:29Z'
      message: 'Job build: Running in pod older-build-5684475fe6-cp4kz.'
      reason: Running
      status: 'False'
      type: Finished
    jobs:
      build:
        jobName: older-build-5684475fe6
        message: Running in pod older-build-5684475fe6-cp4kz.
        phase: Running
        podName: older-build-5684475fe6-cp4kz
        podUid: 71ea5a8d-4a0c-4910-89f8-cc44514f9c67
        queuedAt: '2026-12-31T13:53:29Z'
        startedAt: '2026-12-31T13:53:31Z'
      deploy:
        phase: Pending
    message: 'Job build: Running in pod older-build-5684475fe6-cp4kz.'
    observedGeneration: 1
    overview:
      jobs: 0/2
      since: '2026-12-31T13:53:31Z'
    phase: Running
    queuedAt: '2026-12-31T13:53:29Z'
    startedAt: '2026-12-31T13:53:31Z'
    workflow: ship
concurrencygroups:
- apiVersion: onelane.dev/v1alpha1
  kind: ConcurrencyGroup
  metadata:
    creationTimestamp: '2026-12-31T13:53:32Z'
    generation: 1
    labels:
      onelane.dev/automatic: 'true'
    name: prod-6754af9632a2745e
    namespace: old-commit
    resourceVersion: '828'
    uid: b580fe76-9805-4abe-ac50-e4681dbf9431
  spec:
    group: prod
    limit: 1
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T13:53:32Z'
      message: Its policy is in force.
      reason: InForce
      status: 'True'
      type: Ready
    - lastTransitionTime: '2026-12-31T13:53:32Z'
      message: Its policy is in force.
      reason: InForce
      status: 'False'
      type: Stalled
    group: prod
    idleSince: '2026-12-31T13:53:34Z'
    observedGeneration: 1
    waiting: 0
leases:
- metadata:
    name: onelane-prod-6754af9632a2745e
    namespace: old-commit
    uid: 363c5a24-4003-4335-9be2-09219d282d74
    resourceVersion: '826'
    creationTimestamp: '2026-12-31T13:53:32Z'
    labels:
      onelane.dev/group: prod-6754af9632a2745e
    annotations:
      onelane.dev/ledger: '{"format":1,"group":"prod","grants":[{"run":"newer","born":[1798725212.0,797],"lineage":"85edd62165d4","commit":"50720fce6a47"}]}'
    finalizers:
    - onelane.dev/wait-for-pods
  spec:
    holderIdentity: ''
pods:
- metadata:
    name: newer-deploy-4142ce4961-hktnx
    generateName: newer-deploy-4142ce4961-
    namespace: old-commit
    uid: 2159e258-cf54-4061-adbf-1d0a56256b3e
    resourceVersion: '831'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:32Z'
    labels:
      batch.kubernetes.io/controller-uid: 8fc6dfe3-f925-44da-85b4-3545a3d6ecd9
      batch.kubernetes.io/job-name: newer-deploy-4142ce4961
      controller-uid: 8fc6dfe3-f925-44da-85b4-3545a3d6ecd9
      job-name: newer-deploy-4142ce4961
      onelane.dev/job: deploy
      onelane.dev/run: newer
      onelane.dev/run-uid: 15a21558-8889-4bac-9f62-c69373d831ef
    annotations:
      onelane.dev/run: newer
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: newer-deploy-4142ce4961
      uid: 8fc6dfe3-f925-44da-85b4-3545a3d6ecd9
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
      lastTransitionTime: '2026-12-31T13:53:35Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:32Z'
      reason: PodCompleted
    - type: Ready
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:32Z'
      reason: PodCompleted
    - type: ContainersReady
      observedGeneration: 2
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:32Z'
      reason: PodCompleted
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:32Z'
    containerStatuses:
    - name: step-1
      state:
        terminated:
          exitCode: 0
          reason: Completed
          startedAt: '2026-12-31T13:53:33Z'
          finishedAt: '2026-12-31T13:53:33Z'
- metadata:
    name: older-build-5684475fe6-cp4kz
    generateName: older-build-5684475fe6-
    namespace: old-commit
    uid: 71ea5a8d-4a0c-4910-89f8-cc44514f9c67
    resourceVersion: '794'
    generation: 2
    creationTimestamp: '2026-12-31T13:53:29Z'
    labels:
      batch.kubernetes.io/controller-uid: a4bcdf53-7969-43f5-9831-e234a89d409a
      batch.kubernetes.io/job-name: older-build-5684475fe6
      controller-uid: a4bcdf53-7969-43f5-9831-e234a89d409a
      job-name: older-build-5684475fe6
      onelane.dev/job: build
      onelane.dev/run: older
      onelane.dev/run-uid: 3d08fbdd-af78-443e-986f-161ebcefd0f8
    annotations:
      onelane.dev/run: older
    ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: older-build-5684475fe6
      uid: a4bcdf53-7969-43f5-9831-e234a89d409a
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
      lastTransitionTime: '2026-12-31T13:53:31Z'
    - type: Initialized
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:29Z'
    - type: Ready
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:31Z'
    - type: ContainersReady
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:31Z'
    - type: PodScheduled
      observedGeneration: 2
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T13:53:29Z'
    containerStatuses:
    - name: step-1
      state:
        running:
          startedAt: '2026-12-31T13:53:30Z'
