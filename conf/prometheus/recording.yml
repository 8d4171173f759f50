# SPDX-License-Identifier: MIT
groups:
  # Groups never overlap, so all of these but the ratios can be summed.
  - name: cgperf-recording
    rules:
      - record: group:cgperf_cpus:rate5m
        expr: rate(cgperf_group_cpu_clock_seconds_total[5m])

      # The next three are mean numbers of tasks.
      - record: group:cgperf_waiting:rate5m
        expr: rate(cgperf_group_cpu_wait_seconds_total[5m])

      - record: group:cgperf_throttled:rate5m
        expr: rate(cgperf_group_cpu_throttled_seconds_total[5m])

      - record: group:cgperf_waiting_behind_neighbours:sum
        expr: >
          sum without (kind, behind_unit, behind_uid, behind_namespace, behind_pod, behind_pod_uid,
                       behind_qos, behind_container_name, behind_vm)
          (cgperf_group_waiting_behind{kind="neighbour"})

      # What did not run has no ratio, rather than NaN.
      - record: group:cgperf_ipc:ratio_rate5m
        expr: >
          rate(cgperf_group_instructions_total[5m])
          / (rate(cgperf_group_cycles_total[5m]) > 0)

      - record: group:cgperf_cache_mpki:ratio_rate5m
        expr: >
          1000 * rate(cgperf_group_cache_misses_total[5m])
          / (rate(cgperf_group_instructions_total[5m]) > 0)

      - record: instance:cgperf_ipc:ratio_rate5m
        expr: >
          rate(cgperf_system_instructions_total[5m])
          / (rate(cgperf_system_cycles_total[5m]) > 0)

  # For the dashboard, which looks through hours of these. Only pods that were held up have a series.
  - name: cgperf-recording-fleet
    rules:
      - record: pod:cgperf_waiting:rate5m
        expr: sum by (job, instance, namespace, pod) (group:cgperf_waiting:rate5m{pod!=""}) > 0.05

      - record: pod:cgperf_throttled:rate5m
        expr: sum by (job, instance, namespace, pod) (group:cgperf_throttled:rate5m{pod!=""}) > 0.05

      - record: instance:cgperf_waiting:rate5m
        expr: sum by (job, instance) (group:cgperf_waiting:rate5m)

  # These need the job cgperf-paths. A path includes its descendants, so never sum them.
  - name: cgperf-recording-paths
    rules:
      - record: cgroup:cgperf_cpus:rate5m
        expr: rate(cgperf_cgroup_cpu_clock_seconds_total[5m])

      - record: cgroup:cgperf_ipc:ratio_rate5m
        expr: >
          rate(cgperf_cgroup_instructions_total[5m])
          / (rate(cgperf_cgroup_cycles_total[5m]) > 0)

      - record: cgroup:cgperf_cache_mpki:ratio_rate5m
        expr: >
          1000 * rate(cgperf_cgroup_cache_misses_total[5m])
          / (rate(cgperf_cgroup_instructions_total[5m]) > 0)
