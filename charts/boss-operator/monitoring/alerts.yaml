# Prometheus's own format. The chart puts its release's job and namespace into the selectors.
groups:
  - name: boss-operator
    rules:
      - alert: BossOperatorDown
        expr: absent(boss_ready{job="boss-operator-metrics", namespace="boss"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot reach boss-operator in {{ $labels.namespace }}.
          description: No new trial starts while the operator is down. Look at its pod.

      - alert: BossOperatorNotReady
        # Without the pod's name, so that a restart does not reset the five minutes.
        expr: max by (namespace) (boss_ready{job="boss-operator-metrics", namespace="boss"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: boss-operator in {{ $labels.namespace }} is not ready.
          description: It waits for Postgres, the ledger's lock or the API server. Its log says which.

      - alert: BossOperatorBehind
        expr: >-
          max by (namespace)
          (boss_queue_delay_seconds{job="boss-operator-metrics", namespace="boss"}) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Studies wait {{ $value | humanizeDuration }} for boss-operator in {{ $labels.namespace }}.
          description: Check the operator's CPU, and how fast Postgres and the store answer.

      - alert: BossOperatorErrors
        expr: >-
          sum by (namespace)
          (rate(boss_reconcile_errors_total{job="boss-operator-metrics", namespace="boss"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: boss-operator in {{ $labels.namespace }} keeps running into errors.
          description: Look for "Could not reconcile" in its log.

      - alert: BossBackupFailed
        expr: >-
          max by (namespace)
          (boss_backup_problem{job="boss-operator-metrics", namespace="boss", reason="Failed"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The latest backup of boss-operator in {{ $labels.namespace }} has failed.
          description: kubectl -n {{ $labels.namespace }} describe jobs,pods -l app.kubernetes.io/component=backup

      - alert: BossBackupNotRunning
        expr: >-
          max by (namespace)
          (boss_backup_problem{job="boss-operator-metrics", namespace="boss", reason!="Failed"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The backup of boss-operator in {{ $labels.namespace }} is overdue, or its CronJob is gone.
          description: kubectl -n {{ $labels.namespace }} describe cronjobs -l app.kubernetes.io/component=backup

      - alert: BossStudyBlocked
        expr: >-
          max by (kind, namespace, name, reason)
          (boss_study_phase{job="boss-operator-metrics", phase="Blocked"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} is blocked: {{ $labels.reason }}."
          description: kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }} {{ $labels.name }}

      - alert: BossStudyFailed
        # A failed study stays failed, so this ends by itself after an hour.
        expr: >-
          max by (kind, namespace, name, reason)
          (boss_study_phase{job="boss-operator-metrics", phase="Failed"})
          unless on (kind, namespace, name)
          last_over_time(boss_study_phase{job="boss-operator-metrics", phase="Failed"}[1d] offset 1h)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} has failed: {{ $labels.reason }}."
          description: kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }} {{ $labels.name }}

      - alert: BossStudyWaiting
        expr: >-
          max by (kind, namespace, name)
          (boss_study_phase{job="boss-operator-metrics", reason="Queued"})
        for: 2h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} has waited two hours for capacity."
          description: kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }} {{ $labels.name }}
