# Each series is healthy for twenty minutes, and then is not.
rule_files:
  - alerts.yml

tests:
  - name: a replica stops answering, under Compose
    interval: 1m
    input_series:
      - series: 'up{job="polytag", instance="a"}'
        values: 1x20 0x20
      - series: 'polytag_threads{job="polytag", instance="a"}'
        values: 2x20 stale
      - series: 'up{job="polytag", instance="b"}'
        values: 1x41
      - series: 'polytag_threads{job="polytag", instance="b"}'
        values: 2x41
      - series: 'up{job="polytag", instance="another program"}'
        values: 0x41
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagDown, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagDown
        exp_alerts:
          - exp_labels: { severity: critical, job: polytag, instance: a }
            exp_annotations:
              summary: A replica does not answer.

  - name: a replica stops answering, under Kubernetes
    interval: 1m
    input_series:
      - series: 'up{job="kubernetes-pods", instance="a"}'
        values: 1x20 0x20
      - series: 'polytag_threads{job="kubernetes-pods", instance="a"}'
        values: 2x20 stale
      - series: 'up{job="kubernetes-pods", instance="b"}'
        values: 1x41
      - series: 'polytag_threads{job="kubernetes-pods", instance="b"}'
        values: 2x41
      - series: 'up{job="kubernetes-pods", instance="another program"}'
        values: 0x41
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagDown, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagDown
        exp_alerts:
          - exp_labels: { severity: critical, job: kubernetes-pods, instance: a }
            exp_annotations:
              summary: A replica does not answer.

  - name: every pod is gone
    interval: 1m
    input_series:
      - series: 'polytag_threads{job="kubernetes-pods", instance="a"}'
        values: 2x20 stale
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagDown, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A replica does not answer.

  - name: requests start to fail
    interval: 1m
    input_series:
      - series: 'polytag_requests_total{route="/annotate", status="200"}'
        values: 0+1000x40
      - series: 'polytag_requests_total{route="/annotate", status="500"}'
        values: 0+1x20 21+100x20
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagFailing, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagFailing
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Over 1% of requests fail or time out. See the logs.

  - name: requests start to be refused
    interval: 1m
    input_series:
      - series: 'polytag_requests_total{route="/annotate", status="200"}'
        values: 0+1000x40
      - series: 'polytag_requests_total{route="/annotate", status="429"}'
        values: 0+10x20 210+500x20
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagOverloaded, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagOverloaded
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over 5% of requests are refused. Add replicas or threads.

  - name: the queue grows
    interval: 1m
    input_series:
      - series: 'polytag_stage_duration_seconds_bucket{stage="queue", le="0.5"}'
        values: 0+100x20 2000x20
      - series: 'polytag_stage_duration_seconds_bucket{stage="queue", le="2.5"}'
        values: 0+100x41
      - series: 'polytag_stage_duration_seconds_bucket{stage="queue", le="+Inf"}'
        values: 0+100x41
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagSlow, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagSlow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Requests wait over a second for a worker. Add replicas or threads.

  - name: memory grows
    interval: 1m
    input_series:
      - series: 'process_resident_memory_bytes{job="kubernetes-pods"}'
        values: 700000000x20 1000000000x20
      - series: 'polytag_memory_limit_bytes{job="kubernetes-pods"}'
        values: 1073741824x41
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagMemoryHigh, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagMemoryHigh
        exp_alerts:
          - exp_labels: { severity: warning, job: kubernetes-pods }
            exp_annotations:
              summary: A replica is near its memory limit.

  - name: workers start to die
    interval: 1m
    input_series:
      - series: polytag_worker_deaths_total
        values: 0x10 1x9 2+1x20
    alert_rule_test:
      - { eval_time: 19m, alertname: PolytagWorkersDying, exp_alerts: [] }
      - eval_time: 39m
        alertname: PolytagWorkersDying
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Workers keep dying. See the logs, and check the memory limit.
