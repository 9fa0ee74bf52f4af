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
          description: No run starts or ends, and no group is handed over. Look at the operator's pods and their logs.

      - alert: OnelaneReconcileErrors
        expr: sum by (namespace, job, reconciler) (rate(onelane_reconcile_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Onelane's {{ $labels.reconciler }} reconciler keeps failing.
          description: The leader's log names the run or group, and the cause.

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

      - alert: OnelaneLongWait
        expr: max by (namespace, job) (onelane_longest_wait_seconds) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A run has waited {{ $value | humanizeDuration }} for its group.
          description: "`kubectl get concurrencygroups -A -o wide` shows who holds each group, and whether it is paused."

      - alert: OnelaneRunsLost
        expr: |
          sum by (namespace, job, reason) (
            increase(onelane_runs_finished_total{reason=~"QueueTimeout|Deadlock|StartFailed|PodLost"}[15m])
          ) > 0
        labels: {severity: info}
        annotations:
          summary: Runs have ended {{ $labels.reason }}.
          description: "`kubectl get workflowruns -A -o wide --field-selector status.phase=Failed` gives each one's cause."
