apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: pitside-shard
  labels: &labels {app.kubernetes.io/name: pitside, app.kubernetes.io/component: member}
spec:
  replicas: 3
  serviceName: pitside-shard
  # No member is ready until a second one runs.
  podManagementPolicy: Parallel
  # Time for a member that has caught up to enter the in-sync set, before an update stops the next.
  minReadySeconds: 10
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: *labels
      containers:
        - name: pitside
          args:
            - serve
            - --shard=$(SHARD)
            - --cluster=shard-$(SHARD)
            - --name=$(POD)
            - --peer-advertise=$(POD).pitside-shard-$(SHARD):7000
            - --advertise-url=http://$(POD).pitside-shard-$(SHARD):8080
          env:
            - name: SHARD
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['pitside/shard']"}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
# Names each member for the others, which must find it before it is ready.
apiVersion: v1
kind: Service
metadata:
  name: pitside-shard
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: member}
  ports:
    - {name: trading, port: 8080}
    - {name: peer, port: 7000}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pitside-shard
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: member}
