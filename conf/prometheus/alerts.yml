# SPDX-License-Identifier: MIT
# These need recording.yml.
groups:
  - name: cgperf-alerts
    rules:
      # The IPC of a cgroup that hardly runs is noise.
      - alert: CgperfIpcDrop
        expr: >
          cgroup:cgperf_ipc:ratio_rate5m
          < 0.7 * avg_over_time(cgroup:cgperf_ipc:ratio_rate5m[1h] offset 15m)
          and cgroup:cgperf_cpus:rate5m > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "IPC of {{ $labels.cgroup }} on {{ $labels.instance }} fell by over 30%"

      - alert: CgperfCountersStarved
        expr: cgperf_event_status{status="starved"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.event }} gets no counter on {{ $labels.instance }}"

      - alert: CgperfStale
        expr: time() - cgperf_last_interval_timestamp_seconds > 2 * cgperf_interval_seconds + 120
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "cgperfd on {{ $labels.instance }} answers, but ends no intervals"

      - alert: CgperfDown
        expr: up{job="cgperf"} == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "cgperfd on {{ $labels.instance }} cannot be scraped"
