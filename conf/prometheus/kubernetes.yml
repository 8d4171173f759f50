# SPDX-License-Identifier: MIT
# The job of prometheus.yml, for the pods of the DaemonSet. Prometheus must be allowed to list and
# watch pods in the namespace cgperf.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - recording.yml
  - alerts.yml

scrape_configs:
  - job_name: cgperf
    params:
      group_by: ["unit,uid,namespace,pod,pod_uid,qos,container_name,vm"]
      waits: ["100"]
    kubernetes_sd_configs:
      - role: pod
        namespaces: { names: [cgperf] }
    # Add no `namespace` or `pod` here: the daemon's own, which name whoever ran, would be renamed.
    relabel_configs:
      - { action: keep, source_labels: [__meta_kubernetes_pod_container_name], regex: cgperfd }
      - { source_labels: [__meta_kubernetes_pod_node_name], target_label: instance }
