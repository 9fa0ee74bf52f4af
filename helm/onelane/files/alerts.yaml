# A Prometheus rule file. `namespace` and `job` are those of the scraped operator, so each release alerts by itself.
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
        expr: max by (namespace, job) (onelane_longest_wait_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A run, Job or lock has waited {{ $value | humanizeDuration }} for its group.
          description: "`kubectl get concurrencygroups -A -o wide` shows who holds each group, and whether it is paused."

      - alert: OnelaneRunsLost
        expr: |
          sum by (namespace, job, reason) (
            increase(onelane_runs_finished_total{reason=~"QueueTimeout|Deadlock|StartFailed|PodLost|ClientLost"}[15m])
          ) > 0
        labels: {severity: info}
        annotations:
          summary: Runs, labelled Jobs or locks have ended {{ $labels.reason }}.
          description: "`kubectl get workflowruns -A -o wide --field-selector status.phase=Failed` gives each one's cause."
