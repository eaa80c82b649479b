# The link between nodes carries the journal and the master secret, so only nodes may open it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pitside
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pitside}
  ingress:
    - ports: [{port: trading}, {port: admin}, {port: metrics}]
    - ports: [{port: peer}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: pitside}
