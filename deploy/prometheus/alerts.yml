# No rule names a job, since Compose and Kubernetes scrape under different ones. A replica is
# whatever has reported `polytag_threads`.
groups:
  - name: polytag
    rules:
      - alert: PolytagDown
        expr: |
          (up == 0 and on (job, instance) last_over_time(polytag_threads[1d]))
            or absent(polytag_threads)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A replica does not answer.

      - alert: PolytagFailing
        expr: |
          sum(rate(polytag_requests_total{route="/annotate", status=~"500|504"}[5m]))
            / sum(rate(polytag_requests_total{route="/annotate"}[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of requests fail or time out. See the logs.

      - alert: PolytagOverloaded
        expr: |
          sum(rate(polytag_requests_total{route="/annotate", status="429"}[5m]))
            / sum(rate(polytag_requests_total{route="/annotate"}[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of requests are refused. Add replicas or threads.

      - alert: PolytagSlow
        expr: |
          histogram_quantile(0.95,
            sum by (le) (rate(polytag_stage_duration_seconds_bucket{stage="queue"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Requests wait over a second for a worker. Add replicas or threads.

      - alert: PolytagMemoryHigh
        expr: process_resident_memory_bytes / polytag_memory_limit_bytes > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica is near its memory limit.

      - alert: PolytagWorkersDying
        expr: increase(polytag_worker_deaths_total[10m]) > 3
        labels: { severity: warning }
        annotations:
          summary: Workers keep dying. See the logs, and check the memory limit.
