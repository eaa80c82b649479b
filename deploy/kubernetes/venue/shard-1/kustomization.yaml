apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../shard]
nameSuffix: "-1"
labels:
  - pairs: {pitside/shard: "1"}
    includeSelectors: true
