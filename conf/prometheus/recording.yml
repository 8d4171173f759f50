# SPDX-License-Identifier: MIT
# A cgroup's series include its descendants, so never sum() over cgroups of different depths.
groups:
  - name: cgperf-recording
    rules:
      - record: cgroup:cgperf_cpus:rate5m
        expr: rate(cgperf_cgroup_cpu_clock_seconds_total[5m])

      # These are mean numbers of tasks. The second is of a cgroup's own tasks only.
      - record: cgroup:cgperf_throttled:rate5m
        expr: rate(cgperf_cgroup_cpu_throttled_seconds_total[5m])

      - record: cgroup:cgperf_waiting_behind_neighbours:sum
        expr: sum without (behind, kind) (cgperf_waiting_behind{kind="neighbour"})

      # A cgroup that did not run has no ratio, rather than NaN.
      - record: cgroup:cgperf_ipc:ratio_rate5m
        expr: >
          rate(cgperf_cgroup_instructions_total[5m])
          / (rate(cgperf_cgroup_cycles_total[5m]) > 0)

      - record: cgroup:cgperf_cache_mpki:ratio_rate5m
        expr: >
          1000 * rate(cgperf_cgroup_cache_misses_total[5m])
          / (rate(cgperf_cgroup_instructions_total[5m]) > 0)

      - record: instance:cgperf_ipc:ratio_rate5m
        expr: >
          rate(cgperf_system_instructions_total[5m])
          / (rate(cgperf_system_cycles_total[5m]) > 0)
