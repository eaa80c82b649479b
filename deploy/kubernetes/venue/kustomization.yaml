# Two shards, their fronts and the sink, for an etcd, a Kafka and a PostgreSQL that you run: see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pitside
resources: [shard-0, shard-1, fronts.yaml, sink.yaml, network-policy.yaml]

configMapGenerator:
  - name: pitside
    envs: [settings.env]

patches:
  - path: every-pod.yaml
    target: {kind: StatefulSet|Deployment|Job}
  - path: cluster-secret.yaml
    target: {kind: StatefulSet|Job}
  - path: every-node.yaml
    target: {kind: StatefulSet}
