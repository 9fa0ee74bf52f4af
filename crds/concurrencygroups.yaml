# Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/.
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
