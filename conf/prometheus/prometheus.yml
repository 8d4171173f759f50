# SPDX-License-Identifier: MIT
# Scrapes a cgperfd that has `listen = 127.0.0.1:9776`. Merge it into your own prometheus.yml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - recording.yml
  - alerts.yml

scrape_configs:
  # cgperf_group_*: one series for each service, user, container and virtual machine. They never
  # overlap and together hold every cgroup, so any sum of them is right.
  - job_name: cgperf
    params:
      # recording.yml and alerts.yml each list these labels once more.
      group_by: ["unit,uid,namespace,pod,pod_uid,qos,container_name,vm"]
      # The largest pairs of a group that waited for a CPU and the one that held it.
      waits: ["100"]
    static_configs: &hosts
      - targets: ["127.0.0.1:9776"]

  # cgperf_cgroup_*: one series for each path, descendants included, so never sum them. Only the
  # rules named cgroup:* need this job. Remove it if you do not look at paths.
  - job_name: cgperf-paths
    static_configs: *hosts
    metric_relabel_configs:
      # The first job has the rest, such as cgperf_system_*.
      - { action: keep, source_labels: [__name__], regex: cgperf_cgroup_.* }
      - { target_label: job, replacement: cgperf }
