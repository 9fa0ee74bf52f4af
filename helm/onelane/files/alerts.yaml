# A Prometheus rule file. `namespace` and `job` are those of the scraped operator, so each release alerts by itself.
# The chart replaces the last number of an expression, or a `for`, with one of prometheusRule.thresholds.
groups:
  - name: onelane
    rules:
      - alert: OnelaneHasNoLeader
        expr: sum by (namespace, job) (onelane_leader) == 0 or absent(onelane_leader)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Onelane operator is at work.
          description: No run, labelled Job or lock gets its turn, and no group is handed over. Look at the operator's pods and their logs.

      - alert: OnelaneReconcileErrors
        expr: sum by (namespace, job, reconciler) (rate(onelane_reconcile_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Onelane's {{ $labels.reconciler }} reconciler keeps failing.
          description: The leader's log names the run, Job or group, and the cause.

      - alert: OnelaneFallsBehind
        expr: sum by (namespace, job) (onelane_work_queue_depth) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Onelane has a backlog of {{ $value }} reconciles.
          description: Check the leader's CPU and the API server's latency, or split the work by namespace.

      - alert: OnelanePodDoesNotStop
        expr: sum by (namespace, job) (onelane_overdue_pods) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A deleted pod is past its grace period, and may keep a group held.
          description: Its node may be lost. `kubectl get workflowruns -A -o wide` names the pod and the way out.

      - alert: OnelaneLockIsSilent
        expr: sum by (namespace, job) (onelane_silent_locks) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A lock's client has gone silent, and its group stays held.
          description: >-
            `kubectl get workflowruns -A -o wide --field-selector status.phase=Running` names the lock and the way out.
            Abandon it only once you know that its work has stopped.

      - alert: OnelaneLongWait
        # The second metric stands in for an older operator, which lacks the first and has no series for groups.
        expr: |
          (
            max by (namespace, job) (onelane_undeclared_longest_unpaused_wait_seconds)
            or max by (namespace, job) (onelane_longest_wait_seconds)
          ) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A run, Job or lock has waited {{ $value | humanizeDuration }} for its group.
          description: "`kubectl get concurrencygroups -A -o wide` shows who holds each group, and whether it is paused."

      - alert: OnelaneGroupWaitTooLong
        expr: |
          max by (namespace, job, group_namespace, concurrency_group) (
            onelane_group_longest_unpaused_wait_seconds
          ) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            A run, Job or lock has waited {{ $value | humanizeDuration }} for
            {{ $labels.group_namespace }}/{{ $labels.concurrency_group }}.
          description: >-
            `kubectl get concurrencygroups -n {{ $labels.group_namespace }} -o wide` shows who holds the group.

      - alert: OnelaneGroupHeldTooLong
        expr: max by (namespace, job, group_namespace, concurrency_group) (onelane_group_longest_hold_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            One member has held {{ $labels.group_namespace }}/{{ $labels.concurrency_group }} for
            {{ $value | humanizeDuration }}.
          description: >-
            `kubectl get concurrencygroups -n {{ $labels.group_namespace }} -o wide` names the holder.

      - alert: OnelaneGroupPausedTooLong
        # Looking back bridges a change of leader, which would otherwise start the count again.
        expr: |
          max by (namespace, job, group_namespace, concurrency_group) (max_over_time(onelane_group_paused[5m])) == 1
          or max by (namespace, job) (max_over_time(onelane_undeclared_paused[5m])) == 1
        for: 24h
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ with $labels.concurrency_group }}{{ $labels.group_namespace }}/{{ . }}{{ else }}An undeclared group{{ end }}
            is still paused.
          description: >-
            `kubectl get concurrencygroups -A -o wide` shows which groups are paused. `kubectl onelane resume` ends a pause.

      - alert: OnelaneRunsLost
        expr: |
          sum by (namespace, job, reason) (
            increase(onelane_runs_finished_total{reason=~"QueueTimeout|Deadlock|StartFailed|PodLost|ClientLost"}[15m])
          ) > 0
        labels: {severity: info}
        annotations:
          summary: Runs, labelled Jobs or locks have ended {{ $labels.reason }}.
          description: "`kubectl get workflowruns -A -o wide --field-selector status.phase=Failed` gives each one's cause."
