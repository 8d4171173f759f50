# SPDX-License-Identifier: MIT
# These need recording.yml.
groups:
  - name: cgperf-alerts
    rules:
      # One alert for each victim, so that it holds while the culprits come and go.
      - alert: CgperfNoisyNeighbour
        expr: cgroup:cgperf_waiting_behind_neighbours:sum > 0.2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.cgroup }} on {{ $labels.instance }} waits for a CPU, most of all behind
            {{ range printf "topk(1, cgperf_waiting_behind{instance=%q, cgroup=%q, kind='neighbour'})"
            $labels.instance $labels.cgroup | query }}{{ .Labels.behind }}{{ end }}

      # A series includes its descendants, so the parent of a throttled cgroup is left out.
      - alert: CgperfThrottled
        expr: >
          cgroup:cgperf_throttled:rate5m > 0.05
          unless on (instance, cgroup) label_replace(
            count by (instance, parent) (label_replace(
              cgroup:cgperf_throttled:rate5m > 0.05,
              "parent", "$1$2", "cgroup", "(/.+)/[^/]+|(/)[^/]+")),
            "cgroup", "$1", "parent", "(.+)")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.cgroup }} on {{ $labels.instance }} is held back by a CPU limit"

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
