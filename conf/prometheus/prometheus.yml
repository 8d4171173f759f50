# SPDX-License-Identifier: MIT
# Scrapes a cgperfd that has `listen = 127.0.0.1:9776`. Merge it into your own prometheus.yml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - recording.yml
  - alerts.yml

scrape_configs:
  - job_name: cgperf
    params:
      # Deep enough for services and pods. What lies below is counted in these rows.
      depth: ["3"]
      # The largest pairs of a cgroup that waited for a CPU and the one that held it.
      waits: ["100"]
    static_configs:
      - targets: ["127.0.0.1:9776"]
