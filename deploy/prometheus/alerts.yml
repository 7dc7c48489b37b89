groups:
  - name: polytag
    rules:
      - alert: PolytagDown
        expr: up{job="polytag"} == 0 or absent(up{job="polytag"})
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
          summary: Requests wait over a second for a thread. Add replicas or threads.

      - alert: PolytagMemoryHigh
        expr: process_resident_memory_bytes{job="polytag"} > 900 * 2^20
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica is near its memory limit of 1 GiB.
