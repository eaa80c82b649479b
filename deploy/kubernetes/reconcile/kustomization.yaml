# Optional: beside each member, compares PostgreSQL with that member's journal, and gives the outcome as metrics.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: sidecar.yaml
    target: {kind: StatefulSet, labelSelector: app.kubernetes.io/component=member}
