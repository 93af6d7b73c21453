# For `promtool test rules`.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: runs that a node interrupted as it exited raise one alert, although no counter has moved
    interval: 1m
    input_series:
      - {series: 'leadscore_run_failures_total{instance="a", code="worker_interrupted"}', values: 0+0x10}
      - {series: 'leadscore_recently_failed_runs{instance="a", code="worker_interrupted"}', values: 0+0x4 3+0x4}
      - {series: 'leadscore_recently_failed_runs{instance="b", code="worker_interrupted"}', values: 0+0x4 3+0x4}
      - {series: 'leadscore_recently_failed_runs{instance="a", code="internal_error"}', values: 0+0x10}
    alert_rule_test:
      - {alertname: LeadscoreRunsFailing, eval_time: 3m, exp_alerts: []}
      - alertname: LeadscoreRunsFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {code: worker_interrupted, severity: ticket}
  - name: the first expired event raises an alert, although its series has only just appeared
    interval: 1m
    input_series:
      - {series: 'leadscore_undelivered_events_expired_total{app_id="a"}', values: _ _ _ 2+0x90}
    alert_rule_test:
      - alertname: LeadscoreEventsExpired
        eval_time: 5m
        exp_alerts:
          - exp_labels: {app_id: a, severity: ticket}
      - {alertname: LeadscoreEventsExpired, eval_time: 80m, exp_alerts: []}
  - name: losing one pod of two is no outage, and losing the last one is
    interval: 1m
    input_series:
      - {series: 'up{job="leadscore", instance="a"}', values: 1 1 stale}
      - {series: 'up{job="leadscore", instance="b"}', values: 1+0x9 stale}
    alert_rule_test:
      - {alertname: LeadscoreDown, eval_time: 9m, exp_alerts: []}
      - alertname: LeadscoreDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {job: leadscore, severity: page}
  - name: a task has stopped once it has missed three rounds and ten minutes more
    interval: 1m
    input_series:
      - {series: 'leadscore_task_last_success_age_seconds{task="recovery"}', values: 0+60x20}
      - {series: 'leadscore_task_interval_seconds{task="recovery"}', values: 5+0x20}
    alert_rule_test:
      - {alertname: LeadscoreTaskStopped, eval_time: 10m, exp_alerts: []}
      - alertname: LeadscoreTaskStopped
        eval_time: 11m
        exp_alerts:
          - exp_labels: {task: recovery, severity: ticket}
