# Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflowruns.onelane.dev
spec:
  group: onelane.dev
  scope: Namespaced
  names:
    kind: WorkflowRun
    plural: workflowruns
    shortNames:
    - wr
    categories:
    - onelane
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Workflow
      jsonPath: .status.workflow
      type: string
    - name: Group
      jsonPath: .status['group','overview.group']
      type: string
    - name: Phase
      jsonPath: .status.phase
      type: string
    - name: Reason
      jsonPath: .status.reason
      type: string
    - name: Turn
      jsonPath: .status.overview.turn
      type: string
    - name: Since
      jsonPath: .status.overview.since
      type: date
    - name: Jobs
      jsonPath: .status.overview.jobs
      type: string
    - name: Duration
      jsonPath: .status.overview.duration
      type: string
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Message
      jsonPath: .status.message
      type: string
      priority: 1
    selectableFields:
    - jsonPath: .status.phase
    - jsonPath: .status.group
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: One execution of a graph of jobs, which takes turns with others in concurrency groups.
        properties:
          apiVersion:
            type: string
            description: Always onelane.dev/v1alpha1.
          kind:
            type: string
            description: Always WorkflowRun.
          metadata:
            type: object
          spec:
            type: object
            properties:
              jobs:
                description: The jobs, by id. Each becomes one Kubernetes Job, or one for each leg of its matrix.
                maxProperties: 256
                minProperties: 1
                type: object
                additionalProperties:
                  required:
                  - steps
                  type: object
                  properties:
                    steps:
                      description: The steps, run in order in one pod. The first failure ends the job.
                      maxItems: 64
                      minItems: 1
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            description: Names the step in the job's outputs, as steps.<id>.
                            maxLength: 100
                            type: string
                            x-kubernetes-validations:
                            - rule: self.matches(r'^[A-Za-z_][A-Za-z0-9_-]*$')
                              message: must be an id of ASCII letters, digits, _ and -, which starts with a letter or _
                          name:
                            description: A title, which becomes part of the container's name.
                            x-kubernetes-preserve-unknown-fields: true
                          if:
                            description: Run the step only if this expression holds. It is decided before the pod is made.
                            x-kubernetes-preserve-unknown-fields: true
                          run:
                            description: A script. The value of an expression in it always stays text.
                            x-kubernetes-preserve-unknown-fields: true
                          command:
                            description: A program and its arguments, instead of run, for images without a shell.
                            minItems: 1
                            type: array
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                          shell:
                            description: 'What runs the script: sh (the default, with -e), bash, python, or a command line
                              with {0} for the file.'
                            type: string
                          image:
                            description: 'The step''s image. Default: the job''s.'
                            type: string
                          env:
                            description: Environment variables, over the job's.
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                          workingDir:
                            description: 'Where the step starts. Default: the image''s working directory, which a relative
                              path starts from.'
                            type: string
                          continueOnError:
                            description: Go on with the next step if this script fails.
                            x-kubernetes-preserve-unknown-fields: true
                    needs:
                      description: The jobs that must end before this one.
                      x-kubernetes-preserve-unknown-fields: true
                    if:
                      description: Run the job only if this expression holds. Without a status function, success() must hold
                        too.
                      x-kubernetes-preserve-unknown-fields: true
                    concurrency:
                      required:
                      - group
                      x-kubernetes-preserve-unknown-fields: true
                      description: 'The group that this job holds while it runs: a block, just the group''s name, or a list
                        of up to 8 of these.'
                      properties:
                        group:
                          description: The group's name, which may hold expressions. Case and outer white space do not count.
                          x-kubernetes-preserve-unknown-fields: true
                        cancelInProgress:
                          description: Cancel the group's holder and replace all who wait. Also spelled cancel-in-progress
                            or cancel_in_progress.
                          x-kubernetes-preserve-unknown-fields: true
                        queue:
                          enum:
                          - single
                          - max
                          - none
                          type: string
                          description: 'What a newcomer to a busy group does: replace those who wait (single), wait in line
                            (max) or give up (none).

                            For a lock the default is max, unless it cancels.'
                        namespace:
                          description: Where the group lives, if that is another namespace. Its ConcurrencyGroup must list
                            this one.
                          x-kubernetes-preserve-unknown-fields: true
                        weight:
                          description: How many of the group's places it takes. A weight above the limit counts as the limit,
                            and all is alone.
                          x-kubernetes-preserve-unknown-fields: true
                        priority:
                          description: 'Orders the waiters under queue: max: higher first, then by arrival. It never stops
                            a holder.'
                          x-kubernetes-preserve-unknown-fields: true
                    strategy:
                      required:
                      - matrix
                      type: object
                      description: Runs the job once for each combination of a matrix.
                      properties:
                        matrix:
                          description: Lists of values to combine, with include and exclude. Each combination is a leg with
                            a Job of its own.
                          x-kubernetes-preserve-unknown-fields: true
                        failFast:
                          description: Cancel the other legs when one fails.
                          x-kubernetes-preserve-unknown-fields: true
                        maxParallel:
                          description: 'How many legs may wait or run at once. Default: all.'
                          x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: 'How long the steps may execute, in each attempt; waiting does not count. Default: no limit.'
                      x-kubernetes-int-or-string: true
                      anyOf:
                      - enum:
                        - a duration such as 90s, 1h30m or 0; the units are h, m, s, ms, us and ns, and a day is 24h
                        not:
                          enum:
                          - a duration such as 90s, 1h30m or 0; the units are h, m, s, ms, us and ns, and a day is 24h
                      - pattern: ^(0|(([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})(ns|us|µs|ms|s|m|h)){1,6})$
                      x-kubernetes-validations:
                      - rule: type(self) in [string] || self in [0]
                        message: a duration needs a unit, as in 90s; the units are h, m, s, ms, us and ns, and a day is 24h
                    retry:
                      required:
                      - limit
                      x-kubernetes-preserve-unknown-fields: true
                      description: 'Try again in a new pod, and keep the job''s groups meanwhile: a block, or just its limit.'
                      properties:
                        limit:
                          description: How many attempts may follow the first, at most 20.
                          type: integer
                        reasons:
                          description: 'The ends that are tried again, of PodLost, StepFailed and JobTimeout. Default: PodLost
                            alone.'
                          minItems: 1
                          type: array
                          items:
                            enum:
                            - PodLost
                            - StepFailed
                            - JobTimeout
                            type: string
                        delay:
                          description: The wait before the second attempt. It doubles for each further one, up to 5 minutes.
                          x-kubernetes-preserve-unknown-fields: true
                    outputs:
                      description: Values for the jobs that need this one, usually from what steps wrote to $GITHUB_OUTPUT.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    image:
                      description: 'The image of the job''s steps. Default: the run''s.'
                      type: string
                    env:
                      description: Environment variables, over the run's.
                      type: object
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                    jobTemplate:
                      type: object
                      description: Merged over the run's jobTemplate.
                      properties:
                        metadata:
                          description: Labels and annotations for the Kubernetes Job. They cannot override Onelane's own.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    podTemplate:
                      type: object
                      description: Merged over the run's podTemplate.
                      properties:
                        metadata:
                          description: Labels and annotations for the pod.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        spec:
                          description: A pod spec, without containers, restartPolicy, nodeName, shareProcessNamespace and
                            hostPID.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    stepTemplate:
                      description: Merged over the run's stepTemplate.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
              workflow:
                description: 'The workflow''s identity, read as github.workflow. Default: generateName without its last dash.'
                type: string
              concurrency:
                required:
                - group
                x-kubernetes-preserve-unknown-fields: true
                description: 'The group that the run holds until all its jobs have ended: a block, just a name, or a list
                  of up to 8.'
                properties:
                  group:
                    description: The group's name, which may hold expressions. Case and outer white space do not count.
                    x-kubernetes-preserve-unknown-fields: true
                  cancelInProgress:
                    description: Cancel the group's holder and replace all who wait. Also spelled cancel-in-progress or cancel_in_progress.
                    x-kubernetes-preserve-unknown-fields: true
                  queue:
                    enum:
                    - single
                    - max
                    - none
                    type: string
                    description: 'What a newcomer to a busy group does: replace those who wait (single), wait in line (max)
                      or give up (none).

                      For a lock the default is max, unless it cancels.'
                  namespace:
                    description: Where the group lives, if that is another namespace. Its ConcurrencyGroup must list this
                      one.
                    x-kubernetes-preserve-unknown-fields: true
                  weight:
                    description: How many of the group's places it takes. A weight above the limit counts as the limit, and
                      all is alone.
                    x-kubernetes-preserve-unknown-fields: true
                  priority:
                    description: 'Orders the waiters under queue: max: higher first, then by arrival. It never stops a holder.'
                    x-kubernetes-preserve-unknown-fields: true
              image:
                description: The image of every step that has none of its own or from its job.
                type: string
              inputs:
                description: Any JSON values, read by expressions as inputs.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              vars:
                description: Any JSON values, read by expressions as vars.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              github:
                description: Any JSON values, read as github, over the defaults workflow, run_id, run_attempt, job and workspace.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              env:
                description: Environment variables for every step.
                type: object
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
              secrets:
                description: Keys of Secrets, read in env and run as secrets.<name>. Pods get them by reference.
                type: object
                additionalProperties:
                  required:
                  - name
                  - key
                  type: object
                  properties:
                    name:
                      description: The name of a Secret in the run's namespace.
                      minLength: 1
                      type: string
                    key:
                      description: The key within that Secret.
                      minLength: 1
                      type: string
              maxQueuedDuration:
                description: How long the run and its jobs may wait to start. It can only shorten the group's or the operator's
                  limit.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - rule: 'type(self) in [string] ? self.matches(r''^(0|(([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})(ns|us|µs|ms|s|m|h)){1,6})$'')
                    : self in [0]'
                  message: must be a duration such as 90s, 1h30m or 0; the units are h, m, s, ms, us and ns, and a day is
                    24h
              cancelOnFailure:
                description: Cancel the other jobs when one fails, except those whose if asks for failure.
                type: boolean
              ttlAfterFinished:
                description: 'Delete the run this long after it ends; 0 deletes it at once. Default: the operator''s, which
                  keeps runs.'
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - rule: 'type(self) in [string] ? self.matches(r''^(0|(([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})(ns|us|µs|ms|s|m|h)){1,6})$'')
                    : self in [0]'
                  message: must be a duration such as 90s, 1h30m or 0; the units are h, m, s, ms, us and ns, and a day is
                    24h
              jobTemplate:
                type: object
                description: Labels and annotations for each Kubernetes Job, as Kueue and cost tools read them. Strings take
                  expressions.
                properties:
                  metadata:
                    description: Labels and annotations for the Kubernetes Job. They cannot override Onelane's own.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
              podTemplate:
                type: object
                description: 'Settings for each pod: service account, volumes, nodes, grace period, sidecars. Strings take
                  expressions.'
                properties:
                  metadata:
                    description: Labels and annotations for the pod.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  spec:
                    description: A pod spec, without containers, restartPolicy, nodeName, shareProcessNamespace and hostPID.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
              stepTemplate:
                description: 'Settings for each step''s container: resources, envFrom, volumeMounts, securityContext.'
                type: object
                x-kubernetes-preserve-unknown-fields: true
              rerunOf:
                required:
                - name
                - runId
                - runAttempt
                type: object
                description: What onelane rerun --failed takes over from an earlier run.
                properties:
                  name:
                    description: The run that this one completes. It need not exist any more.
                    maxLength: 253
                    minLength: 1
                    type: string
                  runId:
                    description: That run's github.run_id, which this one keeps.
                    maxLength: 253
                    minLength: 1
                    type: string
                  runAttempt:
                    description: This run's github.run_attempt.
                    maximum: 1000000
                    minimum: 2
                    type: integer
                  succeeded:
                    description: The jobs and legs that do not execute again, unless they follow one that does.
                    maxProperties: 256
                    type: object
                    additionalProperties:
                      type: object
                      properties:
                        matrix:
                          description: The leg's matrix values. A leg that now has others executes.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        outputs:
                          description: The outputs that it gave.
                          type: object
                          additionalProperties:
                            type: string
              lock:
                type: object
                description: Makes the run a lock on its concurrency group, instead of jobs. onelane lock writes it.
                properties:
                  user:
                    description: Who took the lock, as kubectl auth whoami names them. The client writes it, so it is no audit.
                    maxLength: 300
                    type: string
                  host:
                    description: The machine that its client runs on.
                    maxLength: 300
                    type: string
                  reason:
                    description: Why it was taken.
                    maxLength: 300
                    type: string
                  byHand:
                    description: It guards no command. It outlives its client, and no newcomer cancels it.
                    type: boolean
                  holdFor:
                    description: 'How long a lock by hand is held. Default: until it is unlocked.'
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - rule: 'type(self) in [string] ? self.matches(r''^(0|(([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})(ns|us|µs|ms|s|m|h)){1,6})$'')
                        : self in [0]'
                      message: must be a duration such as 90s, 1h30m or 0; the units are h, m, s, ms, us and ns, and a day
                        is 24h
              forJob:
                required:
                - name
                - uid
                type: object
                description: The labelled Job that the run stands for, instead of jobs. The operator writes it.
                properties:
                  name:
                    description: The name of a Job in the run's namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                  uid:
                    description: That Job's UID.
                    maxLength: 63
                    minLength: 1
                    type: string
            description: What to run, and in which groups. It cannot be changed.
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: the spec is immutable; create a run with a new name
            - rule: has(self.jobs) || has(self.lock) || has(self.forJob)
              fieldPath: .jobs
              reason: FieldValueRequired
              message: a run needs at least one job
          status:
            type: object
            properties:
              phase:
                enum:
                - Pending
                - Queued
                - Running
                - Succeeded
                - Failed
                - Skipped
                type: string
                description: Queued until a step has started, Running, then Succeeded or Failed. A job can also be Pending
                  or Skipped.
              failureReason:
                enum:
                - Canceled
                - JobFailed
                - Timeout
                - Invalid
                type: string
                description: The kind of failure.
              reason:
                description: The precise cause of a failure, such as Superseded, CanceledInProgress, QueueTimeout or StepFailed.
                type: string
              message:
                description: What happened, and what to do about it.
                type: string
              canceledBy:
                description: The name of the run that superseded or canceled this one.
                type: string
              group:
                description: The evaluated name of its concurrency group, or of the first that it lists.
                type: string
              claim:
                required:
                - queue
                - cancelInProgress
                type: object
                description: What it asks of that group.
                properties:
                  queue:
                    enum:
                    - single
                    - max
                    - none
                    type: string
                    description: The evaluated queue setting.
                  cancelInProgress:
                    description: The evaluated cancelInProgress setting.
                    type: boolean
                  namespace:
                    description: Where the group lives, unless that is the run's own namespace.
                    type: string
                  weight:
                    description: The evaluated weight.
                    x-kubernetes-int-or-string: true
                  priority:
                    description: The evaluated priority.
                    format: int64
                    type: integer
              groups:
                description: The names of all its groups, if it lists several.
                type: array
                items:
                  type: string
              claims:
                description: What it asks of each of these, in the same order.
                type: array
                items:
                  required:
                  - queue
                  - cancelInProgress
                  type: object
                  properties:
                    queue:
                      enum:
                      - single
                      - max
                      - none
                      type: string
                      description: The evaluated queue setting.
                    cancelInProgress:
                      description: The evaluated cancelInProgress setting.
                      type: boolean
                    namespace:
                      description: Where the group lives, unless that is the run's own namespace.
                      type: string
                    weight:
                      description: The evaluated weight.
                      x-kubernetes-int-or-string: true
                    priority:
                      description: The evaluated priority.
                      format: int64
                      type: integer
              ticket:
                description: Goes up when it gives back the groups that it holds before it has all. A grant counts only for
                  this ticket.
                minimum: 0
                type: integer
              queuedAt:
                description: When it began to wait.
                format: date-time
                type: string
              grantedAt:
                description: When it learned that it holds its groups.
                format: date-time
                type: string
              startedAt:
                description: When its first step started.
                format: date-time
                type: string
              finishedAt:
                description: When it ended.
                format: date-time
                type: string
              queueDeadline:
                description: When it ends QueueTimeout unless it has started. Absent without a limit, and while its queue
                  clock stands.
                format: date-time
                type: string
              pausedSince:
                description: When its queue clock stopped, for a pause or while another leg of its matrix holds the group.
                format: date-time
                type: string
              pausedSeconds:
                description: How long earlier pauses kept its queue clock stopped.
                type: number
              pauseStartedAt:
                description: When a pause last began to hold up its wait for a group, directly or through a holder that waits.
                format: date-time
                type: string
              pauseEndedAt:
                description: When that pause, or the wait, ended. Absent while both last.
                format: date-time
                type: string
              stop:
                required:
                - reason
                - message
                type: object
                description: Why it was told to stop. This is recorded before any pod is deleted.
                properties:
                  reason:
                    description: The reason that it will end with.
                    type: string
                  message:
                    description: The message that it will end with.
                    type: string
                  canceledBy:
                    description: The run that caused the stop.
                    type: string
                  groupIndex:
                    description: Of several groups, the position in groups of the one that refused or canceled it.
                    type: integer
                  throughList:
                    description: For a deadlock, whether a member with several groups was part of the cycle.
                    type: boolean
              workflow:
                description: The workflow's identity.
                type: string
              arrival:
                description: The first resourceVersion that the operator saw. It orders the runs that were created in one
                  second.
                format: int64
                type: integer
              arrivedAt:
                description: When the work that it stands for arrived. That, and not the run's creation, then orders it.
                format: date-time
                type: string
              forJob:
                required:
                - name
                - uid
                - selector
                type: object
                description: The ordinary Job that it stands for, once the operator has checked that.
                properties:
                  name:
                    description: The Job's name.
                    type: string
                  uid:
                    description: The Job's UID.
                    type: string
                  selector:
                    description: Selects the Job's pods, also after the Job has gone.
                    type: string
                  deadline:
                    description: When the Job's own activeDeadlineSeconds run out.
                    format: date-time
                    type: string
                  betweenPods:
                    description: Whether the Job has started, and now has no pod although it has not finished.
                    type: boolean
                  outcome:
                    enum:
                    - Complete
                    - Failed
                    - Deleted
                    type: string
                    description: How the Job ended, unless Onelane stopped it. After this or a stop, no more of its pods pass
                      the gate.
              lock:
                type: object
                description: Set for a lock.
                properties:
                  silentSince:
                    description: When its holder's client was last heard, once that is too long ago.
                    format: date-time
                    type: string
                  lastHeartbeat:
                    description: What that client last wrote.
                    type: string
              cancel:
                description: The harshest value that the cancel annotation has had.
                enum:
                - 'true'
                - force
                - abandon
                type: string
              promotion:
                required:
                - run
                - order
                - time
                type: object
                description: Who last moved it to the front of a queue, and why.
                properties:
                  user:
                    description: Who did it, as kubectl auth whoami names them. The client writes it, so it is no audit.
                    type: string
                  reason:
                    description: Why.
                    type: string
                  run:
                    description: The run's name.
                    maxLength: 253
                    type: string
                  order:
                    description: Of two promoted runs, the one with the higher order goes first.
                    maximum: 999999
                    minimum: 1
                    type: integer
                  time:
                    description: When, by the client's clock.
                    format: date-time
                    type: string
                  throughPause:
                    description: Whether it may start while the group is paused.
                    type: boolean
              cleanupDeadline:
                description: When the clean-up jobs of a canceled run are stopped.
                format: date-time
                type: string
              overview:
                type: object
                description: The columns of kubectl get.
                properties:
                  group:
                    description: 'For a run without a group of its own, that of a job: one that waits, else one that holds.
                      At its end, any.'
                    type: string
                  turn:
                    description: Waiting while the run or a job of it waits for a group, else Holding while one holds a group.
                    type: string
                  since:
                    description: Since when it has waited or held. Without a group, when it started.
                    format: date-time
                    type: string
                  jobs:
                    description: How many of its jobs and legs have ended, as in 2/3.
                    type: string
                  duration:
                    description: Once it has ended, the time from its first step to its end.
                    type: string
              jobs:
                description: Each job by its id, and each matrix leg as <id>[<index>].
                type: object
                x-kubernetes-map-type: atomic
                additionalProperties:
                  type: object
                  properties:
                    phase:
                      enum:
                      - Pending
                      - Queued
                      - Running
                      - Succeeded
                      - Failed
                      - Skipped
                      type: string
                      description: Queued until a step has started, Running, then Succeeded or Failed. A job can also be Pending
                        or Skipped.
                    failureReason:
                      enum:
                      - Canceled
                      - JobFailed
                      - Timeout
                      - Invalid
                      type: string
                      description: The kind of failure.
                    reason:
                      description: The precise cause of a failure, such as Superseded, CanceledInProgress, QueueTimeout or
                        StepFailed.
                      type: string
                    message:
                      description: What happened, and what to do about it.
                      type: string
                    canceledBy:
                      description: The name of the run that superseded or canceled this one.
                      type: string
                    group:
                      description: The evaluated name of its concurrency group, or of the first that it lists.
                      type: string
                    claim:
                      required:
                      - queue
                      - cancelInProgress
                      type: object
                      description: What it asks of that group.
                      properties:
                        queue:
                          enum:
                          - single
                          - max
                          - none
                          type: string
                          description: The evaluated queue setting.
                        cancelInProgress:
                          description: The evaluated cancelInProgress setting.
                          type: boolean
                        namespace:
                          description: Where the group lives, unless that is the run's own namespace.
                          type: string
                        weight:
                          description: The evaluated weight.
                          x-kubernetes-int-or-string: true
                        priority:
                          description: The evaluated priority.
                          format: int64
                          type: integer
                    groups:
                      description: The names of all its groups, if it lists several.
                      type: array
                      items:
                        type: string
                    claims:
                      description: What it asks of each of these, in the same order.
                      type: array
                      items:
                        required:
                        - queue
                        - cancelInProgress
                        type: object
                        properties:
                          queue:
                            enum:
                            - single
                            - max
                            - none
                            type: string
                            description: The evaluated queue setting.
                          cancelInProgress:
                            description: The evaluated cancelInProgress setting.
                            type: boolean
                          namespace:
                            description: Where the group lives, unless that is the run's own namespace.
                            type: string
                          weight:
                            description: The evaluated weight.
                            x-kubernetes-int-or-string: true
                          priority:
                            description: The evaluated priority.
                            format: int64
                            type: integer
                    ticket:
                      description: Goes up when it gives back the groups that it holds before it has all. A grant counts only
                        for this ticket.
                      minimum: 0
                      type: integer
                    queuedAt:
                      description: When it began to wait.
                      format: date-time
                      type: string
                    grantedAt:
                      description: When it learned that it holds its groups.
                      format: date-time
                      type: string
                    startedAt:
                      description: When its first step started.
                      format: date-time
                      type: string
                    finishedAt:
                      description: When it ended.
                      format: date-time
                      type: string
                    queueDeadline:
                      description: When it ends QueueTimeout unless it has started. Absent without a limit, and while its
                        queue clock stands.
                      format: date-time
                      type: string
                    pausedSince:
                      description: When its queue clock stopped, for a pause or while another leg of its matrix holds the
                        group.
                      format: date-time
                      type: string
                    pausedSeconds:
                      description: How long earlier pauses kept its queue clock stopped.
                      type: number
                    pauseStartedAt:
                      description: When a pause last began to hold up its wait for a group, directly or through a holder that
                        waits.
                      format: date-time
                      type: string
                    pauseEndedAt:
                      description: When that pause, or the wait, ended. Absent while both last.
                      format: date-time
                      type: string
                    stop:
                      required:
                      - reason
                      - message
                      type: object
                      description: Why it was told to stop. This is recorded before any pod is deleted.
                      properties:
                        reason:
                          description: The reason that it will end with.
                          type: string
                        message:
                          description: The message that it will end with.
                          type: string
                        canceledBy:
                          description: The run that caused the stop.
                          type: string
                        groupIndex:
                          description: Of several groups, the position in groups of the one that refused or canceled it.
                          type: integer
                        throughList:
                          description: For a deadlock, whether a member with several groups was part of the cycle.
                          type: boolean
                    matrix:
                      description: This leg's matrix values.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    jobName:
                      description: The name of the current attempt's Kubernetes Job, set once it may start.
                      type: string
                    podName:
                      description: The name of the one pod that may execute that attempt.
                      type: string
                    podUid:
                      description: That pod's UID. It is recorded once, before the pod may be scheduled.
                      type: string
                    detached:
                      description: Whether its Job gets an owner only at its end, so that deleting the run cannot take a protected
                        holder along.
                      type: boolean
                    blockedSince:
                      description: Since when a fault has kept its pod or a step from starting.
                      format: date-time
                      type: string
                    exitCode:
                      description: The exit code of the last step that ended.
                      type: integer
                    toleratedFailures:
                      description: How many steps of a job that succeeded have failed under continueOnError. Its message names
                        them.
                      type: integer
                    outputs:
                      description: The job's evaluated outputs.
                      type: object
                      additionalProperties:
                        type: string
                    attempt:
                      description: The number of the current attempt, from 1. Only for a job with retry.
                      type: integer
                    retryAt:
                      description: When the delay before the current attempt ends, or ended.
                      format: date-time
                      type: string
                    earlierAttempts:
                      description: The attempts before it. A run that nears the size that Kubernetes can store keeps only
                        the latest.
                      type: array
                      items:
                        required:
                        - attempt
                        - jobName
                        - reason
                        - message
                        - finishedAt
                        type: object
                        properties:
                          attempt:
                            description: Its number, from 1.
                            type: integer
                          jobName:
                            description: The name of its Kubernetes Job.
                            type: string
                          podName:
                            description: The name of its pod, if it had one.
                            type: string
                          reason:
                            description: 'Why it ended: PodLost, StepFailed or JobTimeout.'
                            type: string
                          message:
                            description: What happened.
                            type: string
                          exitCode:
                            description: The exit code of the last step that ended.
                            type: integer
                          startedAt:
                            description: When its first step started.
                            format: date-time
                            type: string
                          finishedAt:
                            description: When it ended.
                            format: date-time
                            type: string
                    reused:
                      description: Whether it succeeded in the run of spec.rerunOf, and so did not execute in this one.
                      type: boolean
              conditions:
                description: Ready, Reconciling and Stalled as kstatus reads them, and Finished for kubectl wait.
                type: array
                items:
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      type: string
                    reason:
                      description: Why, in one word.
                      type: string
                    message:
                      description: Why, in one sentence.
                      type: string
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
              observedGeneration:
                description: The generation that this status describes, or -1 before the operator has seen the run.
                type: integer
            description: What the operator has observed.
            default:
              observedGeneration: -1
        required:
        - spec
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: concurrencygroups.onelane.dev
spec:
  group: onelane.dev
  scope: Namespaced
  names:
    kind: ConcurrencyGroup
    plural: concurrencygroups
    shortNames:
    - cg
    categories:
    - onelane
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Group
      jsonPath: .status.group
      type: string
    - name: Holder
      jsonPath: .status.holder
      type: string
    - name: Waiting
      jsonPath: .status.waiting
      type: integer
    - name: Limit
      jsonPath: ..['status','spec'].limit
      type: integer
    - name: Paused
      jsonPath: ..['status','spec'].paused
      type: boolean
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: State
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
    - name: Protected
      jsonPath: ..['status','spec'].protected
      type: boolean
      priority: 1
    - name: Ruled-By
      jsonPath: .status.ruledBy
      type: string
      priority: 1
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: Shows who holds a concurrency group and who waits for it. Declaring one sets the group's policy.
        properties:
          apiVersion:
            type: string
            description: Always onelane.dev/v1alpha1.
          kind:
            type: string
            description: Always ConcurrencyGroup.
          metadata:
            type: object
          spec:
            type: object
            properties:
              group:
                description: 'The group that this object describes. Default: the object''s name.'
                type: string
                maxLength: 1024
                x-kubernetes-validations:
                - rule: self.matches(r'\S')
                  message: must be a name that is not blank
              pattern:
                description: 'Instead of group: sets the policy of each group whose name matches. * is the only wildcard.'
                type: string
                maxLength: 1024
                x-kubernetes-validations:
                - rule: self.matches(r'\S')
                  message: must be a name that is not blank
              limit:
                description: How many places the group has; a member takes one unless it has a weight. With maxPending, at
                  most 500.
                maximum: 500
                minimum: 1
                type: integer
                default: 1
              queue:
                enum:
                - single
                - max
                - none
                type: string
                description: Overrides the members' own queue. Under max or none, their cancelInProgress counts as false.
              maxPending:
                description: 'How many members may wait under queue: max.'
                maximum: 500
                minimum: 0
                type: integer
              maxQueuedDuration:
                description: 'How long a member may wait to start; 0 for no limit. Default: the operator''s.'
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - rule: 'type(self) in [string] ? self.matches(r''^(0|(([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})(ns|us|µs|ms|s|m|h)){1,6})$'')
                    : self in [0]'
                  message: must be a duration such as 90s, 1h30m or 0; the units are h, m, s, ms, us and ns, and a day is
                    24h
              protected:
                description: Let only the cancel annotation, its own timeout and a step that cannot start stop a holder that
                  has started.
                type: boolean
              paused:
                description: Let holders finish, but start and cancel nobody, and stop the queue clocks.
                type: boolean
              allowedWorkflows:
                description: The workflows that may join; others end Invalid. It guards against accidents and is no access
                  control.
                type: array
                items:
                  type: string
              allowedNamespaces:
                description: 'The other namespaces whose members may join. With any, a member''s queue: single counts as max.'
                type: array
                items:
                  type: string
                  anyOf:
                  - enum:
                    - 'a namespace''s name: up to 63 of a-z, 0-9 and -, with no - at either end'
                    not:
                      enum:
                      - 'a namespace''s name: up to 63 of a-z, 0-9 and -, with no - at either end'
                  - pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
            description: The group's policy.
            default:
              limit: 1
            x-kubernetes-validations:
            - rule: 'self.limit + (has(self.maxPending) ? self.maxPending : 100) <= 500'
              message: limit and maxPending (100 unless set) may add up to at most 500
            - rule: '!(has(self.pattern) && has(self.group))'
              fieldPath: .pattern
              message: it cannot be set together with group; keep one
            - rule: '!(has(self.pattern) && has(self.allowedNamespaces) && self.allowedNamespaces.size() > 0)'
              fieldPath: .allowedNamespaces
              message: a pattern takes no guests; declare the shared group by its name
          status:
            type: object
            properties:
              group:
                description: The group's name, or the pattern.
                type: string
              ruledBy:
                description: The object that sets this group's policy, if that is another, such as one with a pattern.
                type: string
              limit:
                description: The limit in force, if the spec does not decide that.
                type: integer
              paused:
                description: Whether the group is paused, if the spec does not decide that.
                type: boolean
              protected:
                description: Whether the group's holders are protected, if the spec does not decide that.
                type: boolean
              lastChange:
                required:
                - paused
                - time
                type: object
                description: Who last paused or resumed it, and why.
                properties:
                  user:
                    description: Who did it, as kubectl auth whoami names them. The client writes it, so it is no audit.
                    type: string
                  reason:
                    description: Why.
                    type: string
                  paused:
                    description: Whether it was a pause or a resume.
                    type: boolean
                  time:
                    description: When, by the client's clock.
                    format: date-time
                    type: string
              outdatedChange:
                description: The time of a recorded pause or resume that an edit of spec.paused has since undone.
                format: date-time
                type: string
              promotions:
                description: Those of the runs that hold the group or wait for it.
                type: array
                items:
                  required:
                  - run
                  - order
                  - time
                  type: object
                  properties:
                    user:
                      description: Who did it, as kubectl auth whoami names them. The client writes it, so it is no audit.
                      type: string
                    reason:
                      description: Why.
                      type: string
                    run:
                      description: The run's name.
                      maxLength: 253
                      type: string
                    order:
                      description: Of two promoted runs, the one with the higher order goes first.
                      maximum: 999999
                      minimum: 1
                      type: integer
                    time:
                      description: When, by the client's clock.
                      format: date-time
                      type: string
                    throughPause:
                      description: Whether it may start while the group is paused.
                      type: boolean
              holders:
                description: The members that hold the group, oldest first.
                type: array
                items:
                  required:
                  - run
                  - since
                  type: object
                  properties:
                    run:
                      description: The run's name.
                      type: string
                    job:
                      description: The job or matrix leg, unless the whole run is the member.
                      type: string
                    since:
                      description: Since when it has held the group, or waited.
                      format: date-time
                      type: string
                    namespace:
                      description: The run's namespace, if it is not the group's.
                      type: string
                    uid:
                      description: The UID of a run in another namespace, by which it can be abandoned.
                      type: string
                    kind:
                      description: What the run stands for, if that is an ordinary Job or a lock.
                      enum:
                      - run
                      - job
                      - lock
                      type: string
                    about:
                      description: That Job's name, or who took that lock and why.
                      type: string
                    weight:
                      description: How many places it takes.
                      x-kubernetes-int-or-string: true
                    priority:
                      description: Its priority, where that counts.
                      format: int64
                      type: integer
                    promoted:
                      description: Whether its run was moved to the front.
                      type: boolean
                    several:
                      description: Whether it lists other groups too. It may then hold this one and wait for another, or be
                        passed over here.
                      type: boolean
              queue:
                description: The members that wait, in order.
                type: array
                items:
                  required:
                  - run
                  - since
                  type: object
                  properties:
                    run:
                      description: The run's name.
                      type: string
                    job:
                      description: The job or matrix leg, unless the whole run is the member.
                      type: string
                    since:
                      description: Since when it has held the group, or waited.
                      format: date-time
                      type: string
                    namespace:
                      description: The run's namespace, if it is not the group's.
                      type: string
                    uid:
                      description: The UID of a run in another namespace, by which it can be abandoned.
                      type: string
                    kind:
                      description: What the run stands for, if that is an ordinary Job or a lock.
                      enum:
                      - run
                      - job
                      - lock
                      type: string
                    about:
                      description: That Job's name, or who took that lock and why.
                      type: string
                    weight:
                      description: How many places it takes.
                      x-kubernetes-int-or-string: true
                    priority:
                      description: Its priority, where that counts.
                      format: int64
                      type: integer
                    promoted:
                      description: Whether its run was moved to the front.
                      type: boolean
                    several:
                      description: Whether it lists other groups too. It may then hold this one and wait for another, or be
                        passed over here.
                      type: boolean
              holder:
                description: The holders in a few words, for kubectl get.
                type: string
              waiting:
                description: How many members wait.
                type: integer
              idleSince:
                description: Since when the group has had no member.
                format: date-time
                type: string
              conditions:
                description: Ready says whether this object's policy is in force. Stalled is set when it is not.
                type: array
                items:
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      type: string
                    reason:
                      description: Why, in one word.
                      type: string
                    message:
                      description: Why, in one sentence.
                      type: string
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
              observedGeneration:
                description: The generation that this status describes, or -1 before the operator has seen the object.
                type: integer
            description: What the operator has observed.
            default:
              observedGeneration: -1
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: workflowruns.onelane.dev
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - onelane.dev
      apiVersions:
      - '*'
      resources:
      - workflowruns
      scope: Namespaced
      operations:
      - CREATE
      - UPDATE
  variables:
  - name: fields
    expression: 'request.operation != ''CREATE'' ? [] : (has(object.spec.concurrency) ? [{''path'': dyn(''spec.concurrency''),
      ''value'': dyn(object.spec.concurrency)}] : []) + (has(object.spec.jobs) ? object.spec.jobs.map(id, has(object.spec.jobs[id].concurrency),
      {''path'': dyn(''spec.jobs.'' + id + ''.concurrency''), ''value'': dyn(object.spec.jobs[id].concurrency)}) : [])'
  - name: blocks
    expression: 'variables.fields.map(f, type(f.value) == list ? [0, 1, 2, 3, 4, 5, 6, 7].map(i, i < f.value.size(), {''path'':
      dyn(f.path + ''['' + string(i) + '']''), ''index'': dyn(i), ''block'': dyn(type(f.value[i]) == map ? f.value[i] : dyn({''group'':
      f.value[i]}))}) : [{''path'': dyn(f.path), ''index'': dyn(0), ''block'': dyn(type(f.value) == map ? f.value : dyn({''group'':
      f.value}))}])'
  - name: listed
    expression: 'variables.blocks.map(field, field.size() > 1, field.map(b, has(b.block.group) && type(b.block.group) == string,
      {''path'': dyn(b.path), ''index'': dyn(b.index), ''key'': dyn((has(b.block.namespace) && type(b.block.namespace) in
      [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.namespace) : '''') + ''/'' + b.block.group.trim().lowerAscii())}))'
  validations:
  - expression: '!variables.fields.exists(f, type(f.value) == list && (f.value.size() == 0 || f.value.size() > 8))'
    messageExpression: 'variables.fields.map(f, type(f.value) == list && (f.value.size() == 0 || f.value.size() > 8), f.path
      + '': a list takes 1 to 8 groups, not '' + string(f.value.size()))[0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, b.block.filter(key, !(key in ["cancel-in-progress", "cancelInProgress",
      "cancel_in_progress", "group", "namespace", "priority", "queue", "weight"])).size() > 0))'
    messageExpression: 'variables.blocks.map(field, field.map(b, b.block.filter(key, !(key in ["cancel-in-progress", "cancelInProgress",
      "cancel_in_progress", "group", "namespace", "priority", "queue", "weight"])).size() > 0, b.path + ''.'' + b.block.filter(key,
      !(key in ["cancel-in-progress", "cancelInProgress", "cancel_in_progress", "group", "namespace", "priority", "queue",
      "weight"]))[0] + '': unknown key; use group, queue, cancelInProgress, namespace, weight and priority'')).filter(found,
      found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, b.block.filter(key, key in ["cancelInProgress", "cancel-in-progress",
      "cancel_in_progress"]).size() > 1))'
    messageExpression: 'variables.blocks.map(field, field.map(b, b.block.filter(key, key in ["cancelInProgress", "cancel-in-progress",
      "cancel_in_progress"]).size() > 1, b.path + '': cancelInProgress is spelled twice'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, !has(b.block.group) || !(type(b.block.group) in [dyn(string),
      dyn(int), dyn(double), dyn(bool)])))'
    messageExpression: 'variables.blocks.map(field, field.map(b, !has(b.block.group) || !(type(b.block.group) in [dyn(string),
      dyn(int), dyn(double), dyn(bool)]), b.path + (has(b.block.group) ? ''.group: must be text, a number or a boolean'' :
      ''.group: this field is required''))).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.group) && type(b.block.group) == string && b.block.group.trim()
      == ''''))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.group) && type(b.block.group) == string && b.block.group.trim()
      == '''', b.path + ''.group: the group is empty'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(object.spec.jobs) && has(b.block.group) && type(b.block.group)
      == string && b.block.group.matches(''(?i)secrets'') && b.block.group.matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]")))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(object.spec.jobs) && has(b.block.group) && type(b.block.group)
      == string && b.block.group.matches(''(?i)secrets'') && b.block.group.matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"),
      b.path + ''.group: a group is stored and listed, so it cannot read secrets'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.queue) && !(b.block.queue in [''single'', ''max'',
      ''none''])))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.queue) && !(b.block.queue in [''single'', ''max'',
      ''none'']), b.path + ''.queue: must be one of single, max, none'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.queue) && b.block.queue != ''single'' && ["cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"].exists(key, key in b.block && (b.block[key] == true || b.block[key] == ''true''))))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.queue) && b.block.queue != ''single'' && ["cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"].exists(key, key in b.block && (b.block[key] == true || b.block[key] == ''true'')),
      b.path + ''.cancelInProgress: it cannot be true with queue: max or none'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.weight) && !(type(b.block.weight) == double &&
      b.block.weight > -1e18 && b.block.weight < 1e18 && double(int(b.block.weight)) == b.block.weight ? string(int(b.block.weight))
      : type(b.block.weight) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.weight) : '''').matches(''^(all|[+]?0*[1-9][0-9]*)$|[$][{][{]'')))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.weight) && !(type(b.block.weight) == double &&
      b.block.weight > -1e18 && b.block.weight < 1e18 && double(int(b.block.weight)) == b.block.weight ? string(int(b.block.weight))
      : type(b.block.weight) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.weight) : '''').matches(''^(all|[+]?0*[1-9][0-9]*)$|[$][{][{]''),
      b.path + ''.weight: must be a whole number above 0 or all'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.blocks.exists(field, field.exists(b, has(b.block.priority) && !(type(b.block.priority) == double
      && b.block.priority > -1e18 && b.block.priority < 1e18 && double(int(b.block.priority)) == b.block.priority ? string(int(b.block.priority))
      : type(b.block.priority) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.priority) : '''').matches(''^([-+]?[0-9]{1,18})$|[$][{][{]'')))'
    messageExpression: 'variables.blocks.map(field, field.map(b, has(b.block.priority) && !(type(b.block.priority) == double
      && b.block.priority > -1e18 && b.block.priority < 1e18 && double(int(b.block.priority)) == b.block.priority ? string(int(b.block.priority))
      : type(b.block.priority) in [dyn(string), dyn(int), dyn(double), dyn(bool)] ? string(b.block.priority) : '''').matches(''^([-+]?[0-9]{1,18})$|[$][{][{]''),
      b.path + ''.priority: must be a whole number of at most 18 digits'')).filter(found, found.size() > 0)[0][0]'
  - expression: '!variables.listed.exists(field, field.exists(b, field.exists(other, other.index < b.index && other.key ==
      b.key)))'
    messageExpression: 'variables.listed.map(field, field.map(b, field.exists(other, other.index < b.index && other.key ==
      b.key), b.path + ''.group: this group is listed twice; for more places, give it a weight'')).filter(found, found.size()
      > 0)[0][0]'
  - expression: object.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii() in ["true", "force", "abandon",
      "false"] || (oldObject != null && oldObject.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii()
      == object.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii())
    message: 'metadata.annotations[onelane.dev/cancel]: use one of true, force, abandon'
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: workflowruns.onelane.dev
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: workflowruns.onelane.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: job-advice.onelane.dev
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - jobs
      operations:
      - CREATE
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - cronjobs
      operations:
      - CREATE
      - UPDATE
  variables:
  - name: job
    expression: 'request.kind.kind == ''Job'' ? dyn(object) : dyn(object).spec.jobTemplate'
  validations:
  - expression: '!(!variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && (variables.job.spec.template.?metadata.?labels[?''onelane.dev/concurrency''].hasValue()
      || variables.job.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue()))'
    message: this Job joins no group, as the label onelane.dev/concurrency is not in the Job's own metadata
  - expression: '!(!variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && variables.job.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''onelane.dev/concurrency''))'
    message: this Job's pods will wait for ever, as they have the gate onelane.dev/concurrency but the Job lacks the label
  - expression: '!(variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && !variables.job.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue()
      && (object.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue() || variables.job.spec.template.?metadata.?annotations[?''onelane.dev/concurrency''].hasValue()))'
    message: the annotation onelane.dev/concurrency is ignored, as it is not in the Job's own metadata
  - expression: '!(variables.job.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && variables.job.spec.template.spec.?nodeName.orValue('''')
      != '''')'
    message: Onelane will fail this Job, as a pod with a nodeName cannot wait at a gate; use a nodeSelector
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: job-advice.onelane.dev
spec:
  policyName: job-advice.onelane.dev
  validationActions:
  - Warn
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: jobs.onelane.dev
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - jobs
      operations:
      - CREATE
      - UPDATE
    objectSelector:
      matchExpressions:
      - key: onelane.dev/concurrency
        operator: Exists
  validations:
  - expression: oldObject != null || !(object.?metadata.?labels[?'onelane.dev/concurrency'].hasValue() && !object.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == 'onelane.dev/concurrency'))
    message: 'spec.template.spec: a Job with the label onelane.dev/concurrency needs a gate, or its pods would not wait for
      their turn; add this line: schedulingGates: [{name: onelane.dev/concurrency}]'
  - expression: oldObject == null || oldObject.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed']
      && c.status == 'True') || !(object.?metadata.?labels[?'onelane.dev/concurrency'].hasValue() && !object.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == 'onelane.dev/concurrency')) || (oldObject != null && (oldObject.?metadata.?labels[?'onelane.dev/concurrency'].hasValue()
      && !oldObject.spec.template.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'onelane.dev/concurrency')))
    message: 'spec.template.spec: a Job with the label onelane.dev/concurrency needs a gate, or its pods would not wait for
      their turn; create the Job anew, with this line: schedulingGates: [{name: onelane.dev/concurrency}]'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: jobs.onelane.dev
spec:
  policyName: jobs.onelane.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cronjobs.onelane.dev
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - cronjobs
      operations:
      - CREATE
      - UPDATE
  validations:
  - expression: '!((object.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && !object.spec.jobTemplate.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''onelane.dev/concurrency'')) && !object.?metadata.?annotations[?''onelane.dev/jobs-get-the-gate''].hasValue())
      || (oldObject != null && ((oldObject.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() &&
      !oldObject.spec.jobTemplate.spec.template.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''onelane.dev/concurrency''))
      && !oldObject.?metadata.?annotations[?''onelane.dev/jobs-get-the-gate''].hasValue()))'
    message: 'spec.jobTemplate.spec.template.spec: Jobs with the label onelane.dev/concurrency need a gate, or their pods
      would not wait for their turn; add this line: schedulingGates: [{name: onelane.dev/concurrency}]'
  - expression: '!(!object.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && (object.?metadata.?labels[?''onelane.dev/concurrency''].hasValue()
      || object.spec.jobTemplate.spec.template.?metadata.?labels[?''onelane.dev/concurrency''].hasValue())) || (oldObject
      != null && (!oldObject.spec.jobTemplate.?metadata.?labels[?''onelane.dev/concurrency''].hasValue() && (oldObject.?metadata.?labels[?''onelane.dev/concurrency''].hasValue()
      || oldObject.spec.jobTemplate.spec.template.?metadata.?labels[?''onelane.dev/concurrency''].hasValue())))'
    message: 'spec.jobTemplate.metadata.labels: put the label onelane.dev/concurrency here, not on the CronJob itself or on
      its pods; only a Job''s own label joins a group'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cronjobs.onelane.dev
spec:
  policyName: cronjobs.onelane.dev
  validationActions:
  - Deny
