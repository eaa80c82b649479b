# Scrapes the pods of deploy/kubernetes. The rules and the dashboard expect the job "pitside", and a label "shard".
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: pitside
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [pitside]}
    relabel_configs:
      - action: keep
        source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: pitside;(admin|metrics)
      - target_label: instance
        source_labels: [__meta_kubernetes_pod_name, __meta_kubernetes_pod_container_port_number]
        separator: ":"
      # A front has no such label, and puts its own on each metric.
      - target_label: shard
        source_labels: [__meta_kubernetes_pod_label_pitside_shard]
