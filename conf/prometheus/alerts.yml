# SPDX-License-Identifier: MIT
# These need recording.yml. A summary names a group as cgperfctl does, such as shop/checkout/api,
# and calls one that has no name "the rest".
groups:
  - name: cgperf-alerts
    rules:
      # One alert for each victim, so that it holds while the culprits come and go.
      # In vmalert, only `index` gives an absent label as "".
      - alert: CgperfNoisyNeighbour
        expr: group:cgperf_waiting_behind_neighbours:sum > 0.2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ with $labels.namespace }}{{ . }}/{{ end -}}
            {{ if and $labels.pod $labels.container_name }}{{ $labels.pod }}/{{ end -}}
            {{ or $labels.container_name $labels.pod $labels.vm
            $labels.pod_uid $labels.unit "the rest" }}
            on {{ $labels.instance }} waits for a CPU, most of all behind
            {{ range printf `topk(1, cgperf_group_waiting_behind{kind="neighbour", instance=%q,
            unit=%q, uid=%q, namespace=%q, pod=%q, pod_uid=%q, qos=%q, container_name=%q, vm=%q})`
            $labels.instance (index $labels "unit") (index $labels "uid") (index $labels "namespace")
            (index $labels "pod") (index $labels "pod_uid") (index $labels "qos")
            (index $labels "container_name") (index $labels "vm") | query -}}
            {{ with .Labels.behind_namespace }}{{ . }}/{{ end -}}
            {{ if and .Labels.behind_pod .Labels.behind_container_name }}{{ .Labels.behind_pod }}/{{ end -}}
            {{ or .Labels.behind_container_name .Labels.behind_pod .Labels.behind_vm
            .Labels.behind_pod_uid .Labels.behind_unit "the rest" }}{{ end }}

      - alert: CgperfThrottled
        expr: group:cgperf_throttled:rate5m > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ with $labels.namespace }}{{ . }}/{{ end -}}
            {{ if and $labels.pod $labels.container_name }}{{ $labels.pod }}/{{ end -}}
            {{ or $labels.container_name $labels.pod $labels.vm
            $labels.pod_uid $labels.unit "the rest" }}
            on {{ $labels.instance }} is held back by a CPU limit

      # The IPC of a group that hardly runs is noise.
      - alert: CgperfIpcDrop
        expr: >
          group:cgperf_ipc:ratio_rate5m
          < 0.7 * avg_over_time(group:cgperf_ipc:ratio_rate5m[1h] offset 15m)
          and group:cgperf_cpus:rate5m > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            IPC of {{ with $labels.namespace }}{{ . }}/{{ end -}}
            {{ if and $labels.pod $labels.container_name }}{{ $labels.pod }}/{{ end -}}
            {{ or $labels.container_name $labels.pod $labels.vm
            $labels.pod_uid $labels.unit "the rest" }}
            on {{ $labels.instance }} fell by over 30%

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
