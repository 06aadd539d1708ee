# Prometheus alerting rules. Each alert has an entry of the same name in docs/runbook.md.
# They take one installation of pgherd per namespace, and the target label `namespace` to tell them apart.
groups:
  - name: pgherd-operator
    rules:
      - alert: PgherdDown
        expr: absent(pgherd_build_info{services=~".*dispatcher.*"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No pgherd dispatcher is being scraped, so no edit is applied and no credential rotates.
          runbook: docs/runbook.md#pgherddown
      - alert: PgherdRedisUnreachable
        expr: min by (namespace) (pgherd_redis_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A pgherd process cannot reach Redis.
          runbook: docs/runbook.md#pgherdredisunreachable
      - alert: PgherdNoWatcher
        expr: count by (namespace) (pgherd_build_info) unless max by (namespace) (pgherd_watcher_leader) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No watcher holds the Lease, so edits go unnoticed.
          runbook: docs/runbook.md#pgherdnowatcher
      - alert: PgherdWatchStale
        expr: max by (namespace, kind) (pgherd_watch_staleness_seconds) > 120
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "The watcher cannot follow objects of the kind {{ $labels.kind }}."
          runbook: docs/runbook.md#pgherdwatchstale
      - alert: PgherdDispatchLagging
        expr: max by (namespace) (pgherd_dispatch_lag_seconds) > 60
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Events are not being turned into jobs.
          runbook: docs/runbook.md#pgherddispatchlagging
      - alert: PgherdQueueStuck
        expr: max by (namespace, queue) (pgherd_queue_oldest_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Jobs in the queue {{ $labels.queue }} have waited for more than five minutes."
          runbook: docs/runbook.md#pgherdqueuestuck
      - alert: PgherdKubernetesErrors
        expr: |
          sum by (namespace) (rate(pgherd_kubernetes_requests_total{code=~"0|401|429|5.."}[5m]))
            / sum by (namespace) (rate(pgherd_kubernetes_requests_total[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of pgherd's requests to the Kubernetes API fail."
          runbook: docs/runbook.md#pgherdkuberneteserrors
      - alert: PgherdConfigRejected
        expr: max by (namespace) (pgherd_config_rejected) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The operator's configuration is invalid, and the last good one is still in force.
          runbook: docs/runbook.md#pgherdconfigrejected

  - name: pgherd-fleet
    rules:
      - alert: PgherdClustersFailing
        expr: max by (namespace) (pgherd_clusters{state="Failing"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Clusters that are failing: {{ $value }}."
          runbook: docs/runbook.md#pgherdclustersfailing
      - alert: PgherdClustersUnsettled
        expr: max by (namespace, state) (pgherd_clusters{state=~"Degraded|Progressing|Deleting"}) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Some cluster has been {{ $labels.state }} all through the last hour."
          runbook: docs/runbook.md#pgherdclustersunsettled
      - alert: PgherdRotationsOverdue
        expr: max by (namespace) (pgherd_rotations_overdue) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Credentials that are overdue for rotation: {{ $value }}."
          runbook: docs/runbook.md#pgherdrotationsoverdue
      - alert: PgherdBackupsFailing
        expr: max by (namespace) (pgherd_backups_failing) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Clusters whose latest logical backup failed: {{ $value }}."
          runbook: docs/runbook.md#pgherdbackupsfailing
      - alert: PgherdBackupOld
        # The default schedule is daily. Raise this if yours is longer.
        expr: max by (namespace) (pgherd_backup_oldest_seconds) > 50 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Some cluster's latest logical backup is more than two days old.
          runbook: docs/runbook.md#pgherdbackupold
