# SPDX-License-Identifier: MIT
# Run with: promtool test rules rules-test.yml
rule_files:
  - recording.yml
  - alerts.yml

evaluation_interval: 1m

tests:
  - name: ratios exist only for what ran
    interval: 1m
    input_series:
      - { series: 'cgperf_group_cpu_clock_seconds_total{unit="busy.service"}', values: 0+30x10 }
      - { series: 'cgperf_group_cycles_total{unit="busy.service"}', values: 0+30000x10 }
      - { series: 'cgperf_group_instructions_total{unit="busy.service"}', values: 0+60000x10 }
      - { series: 'cgperf_group_cache_misses_total{unit="busy.service"}', values: 0+240x10 }
      - { series: 'cgperf_group_cycles_total{unit="idle.service"}', values: 5+0x10 }
      - { series: 'cgperf_group_instructions_total{unit="idle.service"}', values: 5+0x10 }
      - { series: 'cgperf_group_cache_misses_total{unit="idle.service"}', values: 5+0x10 }
      - { series: cgperf_system_cycles_total, values: 0+120000x10 }
      - { series: cgperf_system_instructions_total, values: 0+60000x10 }
    # promtool compares exactly, so values are rounded to 1/128.
    promql_expr_test:
      - expr: round(group:cgperf_cpus:rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{unit="busy.service"}', value: 0.5 }]
      - expr: round(group:cgperf_ipc:ratio_rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{unit="busy.service"}', value: 2 }]
      - expr: round(group:cgperf_cache_mpki:ratio_rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{unit="busy.service"}', value: 4 }]
      - expr: round(instance:cgperf_ipc:ratio_rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{}', value: 0.5 }]

  - name: paths have the same ratios
    interval: 1m
    input_series:
      - { series: 'cgperf_cgroup_cpu_clock_seconds_total{cgroup="/busy"}', values: 0+30x10 }
      - { series: 'cgperf_cgroup_cycles_total{cgroup="/busy"}', values: 0+30000x10 }
      - { series: 'cgperf_cgroup_instructions_total{cgroup="/busy"}', values: 0+60000x10 }
      - { series: 'cgperf_cgroup_cache_misses_total{cgroup="/busy"}', values: 0+240x10 }
      - { series: 'cgperf_cgroup_cycles_total{cgroup="/idle"}', values: 5+0x10 }
      - { series: 'cgperf_cgroup_instructions_total{cgroup="/idle"}', values: 5+0x10 }
      - { series: 'cgperf_cgroup_cache_misses_total{cgroup="/idle"}', values: 5+0x10 }
    promql_expr_test:
      - expr: round(cgroup:cgperf_cpus:rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{cgroup="/busy"}', value: 0.5 }]
      - expr: round(cgroup:cgperf_ipc:ratio_rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{cgroup="/busy"}', value: 2 }]
      - expr: round(cgroup:cgperf_cache_mpki:ratio_rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{cgroup="/busy"}', value: 4 }]

  - name: a neighbour raises one alert for each victim, which names its own largest culprit
    interval: 1m
    input_series:
      - series: >-
          cgperf_group_waiting_behind{instance="a", namespace="shop", pod="checkout", container_name="api",
          behind_unit="batch@1.service", kind="neighbour"}
        values: 0.15+0x20
      - series: >-
          cgperf_group_waiting_behind{instance="a", namespace="shop", pod="checkout", container_name="api",
          behind_unit="cron.service", kind="neighbour"}
        values: 0.1+0x20
      - series: >-
          cgperf_group_waiting_behind{instance="a", namespace="shop", pod="checkout", container_name="api",
          kind="idle"}
        values: 0.5+0x20
      - series: >-
          cgperf_group_waiting_behind{instance="a", namespace="shop", pod="checkout", container_name="log",
          behind_unit="cron.service", kind="neighbour"}
        values: 0.19+0x20
      - series: >-
          cgperf_group_waiting_behind{instance="a", unit="batch@1.service",
          behind_unit="batch@1.service", kind="self"}
        values: 8+0x20
      - series: >-
          cgperf_group_waiting_behind{instance="a", unit="batch@1.service", kind="unknown"}
        values: 1+0x20
      - series: >-
          cgperf_group_waiting_behind{instance="a", unit="cron.service",
          behind_unit="batch@1.service", kind="neighbour"}
        values: 0+0x15 1+0x4
      - series: >-
          cgperf_group_waiting_behind{instance="a", behind_namespace="shop", behind_pod="checkout",
          behind_container_name="api", kind="neighbour"}
        values: 0.3+0x20
    alert_rule_test:
      - { alertname: CgperfNoisyNeighbour, eval_time: 5m }
      - alertname: CgperfNoisyNeighbour
        eval_time: 20m
        exp_alerts:
          - exp_labels:
              { severity: warning, instance: a, namespace: shop, pod: checkout, container_name: api }
            exp_annotations:
              summary: shop/checkout/api on a waits for a CPU, most of all behind batch@1.service
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: the rest on a waits for a CPU, most of all behind shop/checkout/api

  - name: a limit raises an alert, and a wait for a CPU does not
    interval: 1m
    input_series:
      - series: >-
          cgperf_group_cpu_throttled_seconds_total{instance="a", unit="web.service"}
        values: 0+1x20
      - series: >-
          cgperf_group_cpu_wait_seconds_total{instance="a", unit="web.service"}
        values: 0+30x20
      - series: >-
          cgperf_group_cpu_throttled_seconds_total{instance="a", container_name="db"}
        values: 0+30x20
      - series: >-
          cgperf_group_cpu_throttled_seconds_total{instance="b", pod_uid="0a1b", qos="burstable"}
        values: 0+30x20
    promql_expr_test:
      - expr: round(group:cgperf_waiting:rate5m, 0.0078125)
        eval_time: 10m
        exp_samples: [{ labels: '{instance="a", unit="web.service"}', value: 0.5 }]
    alert_rule_test:
      - { alertname: CgperfThrottled, eval_time: 5m }
      - alertname: CgperfThrottled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, container_name: db }
            exp_annotations: { summary: db on a is held back by a CPU limit }
          - exp_labels: { severity: warning, instance: b, pod_uid: 0a1b, qos: burstable }
            exp_annotations: { summary: 0a1b on b is held back by a CPU limit }

  - name: IPC halves in a busy group and in one that hardly runs
    interval: 1m
    input_series:
      - series: 'cgperf_group_cpu_clock_seconds_total{instance="a", unit="busy.service"}'
        values: 0+60x120
      - series: 'cgperf_group_cycles_total{instance="a", unit="busy.service"}'
        values: 0+1000x120
      - series: 'cgperf_group_instructions_total{instance="a", unit="busy.service"}'
        values: 0+2000x90 181000+1000x29
      - series: 'cgperf_group_cpu_clock_seconds_total{instance="a", unit="quiet.service"}'
        values: 0+1x120
      - series: 'cgperf_group_cycles_total{instance="a", unit="quiet.service"}'
        values: 0+1000x120
      - series: 'cgperf_group_instructions_total{instance="a", unit="quiet.service"}'
        values: 0+2000x90 181000+1000x29
    alert_rule_test:
      - { alertname: CgperfIpcDrop, eval_time: 90m }
      - alertname: CgperfIpcDrop
        eval_time: 110m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, unit: busy.service }
            exp_annotations: { summary: IPC of busy.service on a fell by over 30% }

  - name: one event starves for long, one briefly, and one is only scaled
    interval: 1m
    input_series:
      - series: 'cgperf_event_status{instance="a", event="cycles", status="starved"}'
        values: 1+0x10
      - series: 'cgperf_event_status{instance="a", event="branches", status="starved"}'
        values: _x8 1 1 1
      - series: 'cgperf_event_status{instance="a", event="cache_misses", status="scaled"}'
        values: 1+0x10
    alert_rule_test:
      - alertname: CgperfCountersStarved
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, event: cycles, status: starved }
            exp_annotations: { summary: cycles gets no counter on a }

  - name: one daemon stops ticking, one ticks hourly, and one is gone
    interval: 1m
    input_series:
      - { series: 'cgperf_last_interval_timestamp_seconds{instance="a"}', values: 0+60x5 300+0x10 }
      - { series: 'cgperf_interval_seconds{instance="a"}', values: 1+0x15 }
      - { series: 'cgperf_last_interval_timestamp_seconds{instance="b"}', values: 0+0x15 }
      - { series: 'cgperf_interval_seconds{instance="b"}', values: 3600+0x15 }
      - { series: 'up{job="cgperf", instance="a"}', values: 1+0x15 }
      - { series: 'up{job="cgperf", instance="c"}', values: 0+0x15 }
    alert_rule_test:
      - { alertname: CgperfStale, eval_time: 6m }
      - alertname: CgperfStale
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "cgperfd on a answers, but ends no intervals" }
      - alertname: CgperfDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, job: cgperf, instance: c }
            exp_annotations: { summary: cgperfd on c cannot be scraped }
