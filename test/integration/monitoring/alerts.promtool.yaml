# For `promtool test rules`: ten healthy minutes, in which nothing may fire, and then every fault at once.
rule_files: [../../../deploy/alerts/rules.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'pgherd_build_info{services="watcher,dispatcher"}', values: 1+0x90 }
      - { series: pgherd_redis_up, values: 1+0x10 0+0x80 }
      - { series: pgherd_watcher_leader, values: 1+0x10 0+0x80 }
      - { series: 'pgherd_watch_staleness_seconds{kind="Pod"}', values: 12+0x10 60+60x80 }
      - { series: pgherd_dispatch_lag_seconds, values: 0+0x10 60+60x80 }
      - { series: 'pgherd_queue_oldest_seconds{queue="status"}', values: 1+0x10 60+60x80 }
      - { series: 'pgherd_kubernetes_requests_total{code="200"}', values: 0+60x90 }
      - { series: 'pgherd_kubernetes_requests_total{code="503"}', values: 0+1x10 70+60x80 }
      - { series: pgherd_config_rejected, values: 0+0x10 1+0x80 }
      - { series: 'pgherd_clusters{state="Failing"}', values: 0+0x10 2+0x80 }
      - { series: 'pgherd_clusters{state="Progressing"}', values: 1+0x90 }
      - { series: pgherd_rotations_overdue, values: 0+0x10 3+0x80 }
      - { series: pgherd_backups_failing, values: 0+0x10 1+0x80 }
      - { series: pgherd_backup_oldest_seconds, values: 86400+0x10 200000+0x80 }
    promql_expr_test:
      - { eval_time: 10m, expr: 'ALERTS{alertstate="firing"}', exp_samples: [] }
      - eval_time: 90m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="PgherdRedisUnreachable"}', value: 1 }
          - { labels: '{alertname="PgherdNoWatcher"}', value: 1 }
          - { labels: '{alertname="PgherdWatchStale"}', value: 1 }
          - { labels: '{alertname="PgherdDispatchLagging"}', value: 1 }
          - { labels: '{alertname="PgherdQueueStuck"}', value: 1 }
          - { labels: '{alertname="PgherdKubernetesErrors"}', value: 1 }
          - { labels: '{alertname="PgherdConfigRejected"}', value: 1 }
          - { labels: '{alertname="PgherdClustersFailing"}', value: 1 }
          - { labels: '{alertname="PgherdClustersUnsettled"}', value: 1 }
          - { labels: '{alertname="PgherdRotationsOverdue"}', value: 1 }
          - { labels: '{alertname="PgherdBackupsFailing"}', value: 1 }
          - { labels: '{alertname="PgherdBackupOld"}', value: 1 }

  # Only workers are left.
  - interval: 1m
    input_series:
      - { series: 'pgherd_build_info{services="worker"}', values: 1+0x10 }
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="PgherdDown"}', value: 1 }
          - { labels: '{alertname="PgherdNoWatcher"}', value: 1 }
