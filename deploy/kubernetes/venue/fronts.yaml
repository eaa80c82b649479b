# Followers of every shard. They take the clients, show the shards as one venue, and carry the transfers.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: pitside-front
  labels: &labels {app.kubernetes.io/name: pitside, app.kubernetes.io/component: front}
spec:
  replicas: 2
  serviceName: pitside-front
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
      # A front gives up on a shard that it finds not to exist. Each of these fails until that shard's init job has run.
      initContainers:
        - &await
          name: await-shard-0
          args: [cluster, status, --cluster=shard-0]
          image: pitside:0.1.0
          envFrom:
            - configMapRef: {name: pitside}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
        - <<: *await
          name: await-shard-1
          args: [cluster, status, --cluster=shard-1]
      containers:
        - name: pitside
          args:
            - serve
            - --shards=shard-0,shard-1
            - --name=$(POD)
            - --peer-advertise=$(POD).pitside-front:7000
            - --advertise-url=http://$(POD).pitside-front:8080
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 40Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: pitside-front
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: front}
---
# The way in for clients: put an ingress with TLS before it. It leads to no admin route.
apiVersion: v1
kind: Service
metadata:
  name: pitside
spec:
  selector: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: front}
  ports:
    - {name: trading, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pitside-front
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pitside, app.kubernetes.io/component: front}
