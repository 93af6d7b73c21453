# Prometheus alert rules, for a scrape job named "leadscore". docs/operations.md says what to do about each.
groups:
  - name: leadscore
    rules:
      - alert: LeadscoreDown
        # Service discovery drops a target that is gone, so with no node left there is no series at all.
        expr: up{job="leadscore"} == 0 or absent(up{job="leadscore"})
        for: 2m
        labels: {severity: page}
      - alert: LeadscoreStorageUnavailable
        expr: leadscore_database_up == 0 or rate(leadscore_admissions_total{result="storage_unavailable"}[1m]) > 0
        for: 2m
        labels: {severity: page}
      - alert: LeadscoreDeadEvents
        expr: max(leadscore_dead_events) > 0
        labels: {severity: ticket}
      - alert: LeadscoreEventsLate
        expr: max(leadscore_oldest_pending_event_age_seconds) > 600
        labels: {severity: ticket}
      - alert: LeadscoreEventsExpired
        # Events can expire before a node's first scrape, which increase() alone would miss.
        expr: >-
          increase(leadscore_undelivered_events_expired_total[1h]) > 0
          or (leadscore_undelivered_events_expired_total unless leadscore_undelivered_events_expired_total offset 1h)
        labels: {severity: ticket}
      - alert: LeadscoreUnmappedApp
        expr: sum(increase(leadscore_admissions_total{result="callback_unavailable"}[10m])) > 0
        labels: {severity: page}
      - alert: LeadscoreOverloaded
        expr: sum(rate(leadscore_admissions_total{result="overloaded"}[5m])) > 0
        for: 30m
        labels: {severity: ticket}
      - alert: LeadscoreFallbacks
        expr: >-
          sum by (code) (rate(leadscore_ai_fallbacks_total[15m]))
          / scalar(sum(rate(leadscore_runs_total{mode=~"hybrid|rules_only_fallback"}[15m]))) > 0.1
        for: 10m
        labels: {severity: ticket}
      - alert: LeadscoreProviderFailing
        expr: max(leadscore_ai_provider_failing) > 0
        for: 5m
        labels: {severity: ticket}
      - alert: LeadscoreRunsFailing
        # The gauge comes from the database. A counter would miss the runs that a node interrupts as it exits.
        expr: max by (code) (leadscore_recently_failed_runs) > 0
        labels: {severity: ticket}
      - alert: LeadscoreStudiesFailing
        expr: sum by (result) (increase(leadscore_studies_total{result!="completed"}[1h])) > 0
        labels: {severity: ticket}
      - alert: LeadscoreTaskStopped
        expr: leadscore_task_last_success_age_seconds > 3 * leadscore_task_interval_seconds + 600
        labels: {severity: ticket}
      - alert: LeadscoreActorRestarted
        expr: increase(leadscore_actor_restarts_total[1h]) > 0
        labels: {severity: ticket}
      - alert: LeadscoreLogLinesDropped
        expr: increase(leadscore_log_lines_dropped_total[10m]) > 0
        labels: {severity: ticket}
