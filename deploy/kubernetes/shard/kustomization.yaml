# What every shard has. A folder in ../venue gives it a number, as the label pitside/shard and at the end of each name.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [init.yaml, members.yaml]
