# They take the clients, show the shards as one venue, and carry transfers between them.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: pitside-follower
  labels: &labels {app.kubernetes.io/name: pitside, app.kubernetes.io/component: follower}
spec:
  replicas: 2
  serviceName: pitside-follower
  podManagementPolicy: Parallel
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: *labels
      containers:
        - name: pitside
          args:
            - serve
            - --follower
            - --shards=shard-0,shard-1
            - --name=$(POD)
            - --peer-advertise=$(POD).pitside-follower:7000
            - --advertise-url=http://$(POD).pitside-follower:8080
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 40Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: pitside-follower
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: follower}
---
# The way in for clients: put an ingress with TLS before it. It leads to no admin route.
apiVersion: v1
kind: Service
metadata:
  name: pitside
spec:
  selector: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: follower}
  ports:
    - {name: trading, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pitside-follower
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: follower}
