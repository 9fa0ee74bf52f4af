# Cases for `promtool test rules`: each alert fires when it should, and stays quiet just short of that.
rule_files: [../../helm/onelane/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy pair that has changed leaders, had a passing error and a short silence, and supersedes runs
    interval: 1m
    input_series:
      - {series: 'onelane_leader{pod="a"}', values: 1x5 0x30}
      - {series: 'onelane_leader{pod="b"}', values: 0x7 1x30}
      - {series: 'onelane_reconcile_errors_total{reconciler="run"}', values: 0x10 3x30}
      - {series: onelane_work_queue_depth, values: 0x15 900x5 0x20}
      - {series: onelane_overdue_pods, values: 0x18 1x2 0x20}
      - {series: onelane_silent_locks, values: 0x18 1x1 0x20}
      - {series: onelane_longest_wait_seconds, values: 0+60x40}
      - {series: 'onelane_runs_finished_total{reason="Superseded"}', values: 0+5x40}
      - {series: 'onelane_runs_finished_total{reason="QueueTimeout"}', values: 2x40}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: no operator at all
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{alertname="OnelaneHasNoLeader"}', value: 1}]

  - name: one release in every kind of trouble, beside a healthy one
    interval: 1m
    input_series:
      - {series: 'onelane_leader{job="good"}', values: 1x30}
      - {series: 'onelane_leader{job="bad"}', values: 0x30}
      - {series: 'onelane_reconcile_errors_total{job="bad", reconciler="run"}', values: 0+4x30}
      - {series: 'onelane_work_queue_depth{job="bad"}', values: 500x30}
      - {series: 'onelane_overdue_pods{job="bad"}', values: 1x30}
      - {series: 'onelane_silent_locks{job="bad"}', values: 0x17 1x12}
      - {series: 'onelane_longest_wait_seconds{job="bad"}', values: 3000+60x30}
      - {series: 'onelane_group_longest_hold_seconds{job="bad"}', values: 3000+60x30}
      - {series: 'onelane_group_longest_unpaused_wait_seconds{job="bad"}', values: 3000+60x30}
      - {series: 'onelane_runs_finished_total{job="bad", reason="QueueTimeout"}', values: 0x15 1x15}
      - {series: 'onelane_runs_finished_total{job="bad", reason="ClientLost"}', values: 0x15 1x15}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OnelaneHasNoLeader", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneReconcileErrors", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneFallsBehind", job="bad"}', value: 1}
          - {labels: '{alertname="OnelanePodDoesNotStop", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneLockIsSilent", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneLongWait", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneGroupWaitTooLong", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneGroupHeldTooLong", job="bad"}', value: 1}
          - {labels: '{alertname="OnelaneRunsLost", job="bad"}', value: 2}

  - name: a long wait pages once, under the name of its group if that is declared
    interval: 1m
    input_series:
      - {series: 'onelane_leader{job="declared"}', values: 1x30}
      - {series: 'onelane_longest_wait_seconds{job="declared"}', values: 3000+60x30}
      - {series: 'onelane_undeclared_longest_unpaused_wait_seconds{job="declared"}', values: 0x30}
      - series: onelane_group_longest_unpaused_wait_seconds{job="declared", group_namespace="ci", concurrency_group="prod"}
        values: 3000+60x30
      - {series: 'onelane_longest_wait_seconds{job="other"}', values: 3000+60x30}
      - {series: 'onelane_undeclared_longest_unpaused_wait_seconds{job="other"}', values: 3000+60x30}
    promql_expr_test:
      - expr: count by (alertname, job, group_namespace, concurrency_group) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OnelaneLongWait", job="other"}', value: 1}
          - labels: '{alertname="OnelaneGroupWaitTooLong", job="declared", group_namespace="ci", concurrency_group="prod"}'
            value: 1

  - name: a pause pages after a day, across a change of leader, and the waits behind it never do
    interval: 1m
    input_series:
      - {series: onelane_leader, values: 1x1500}
      - {series: onelane_longest_wait_seconds, values: 0+60x1500}
      - {series: onelane_undeclared_longest_unpaused_wait_seconds, values: 0x1500}
      - {series: onelane_undeclared_paused, values: 1x1500}
      - {series: 'onelane_group_paused{pod="a", group_namespace="ci", concurrency_group="prod"}', values: 1x700 stale}
      - {series: 'onelane_group_paused{pod="b", group_namespace="ci", concurrency_group="prod"}', values: _x703 1x800}
      - {series: 'onelane_group_paused{group_namespace="ci", concurrency_group="resumed"}', values: 1x1400 0x100}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1d])', eval_time: 23h59m, exp_samples: []}
      - expr: count by (alertname, concurrency_group) (ALERTS{alertstate="firing"})
        eval_time: 24h1m
        exp_samples:
          - {labels: '{alertname="OnelaneGroupPausedTooLong", concurrency_group="prod"}', value: 1}
          - {labels: '{alertname="OnelaneGroupPausedTooLong"}', value: 1}
