# The venue on one machine, with sample markets, and one etcd, Kafka and PostgreSQL that have no TLS and no replica.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pitside
resources: [../venue, etcd.yaml, kafka.yaml, postgres.yaml]
components: [../reconcile]

configMapGenerator:
  - name: pitside
    behavior: merge
    literals: [PITSIDE_SETUP=, PITSIDE_LOG_FORMAT=text]
  - name: kafka
    envs: [kafka.env]

patches:
  - target: {kind: StatefulSet, name: pitside-.*}
    patch: |-
      - {op: remove, path: /spec/template/spec/affinity}
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: 50m, memory: 128Mi}}
      - {op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 2Gi}
