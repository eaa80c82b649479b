# Makes the shard's view in etcd. Until it has, the members exit and are started again.
apiVersion: batch/v1
kind: Job
metadata:
  name: pitside-init
  labels: &labels {app.kubernetes.io/name: pitside, app.kubernetes.io/component: init}
spec:
  backoffLimit: 20
  # A job cannot be changed, so it must be gone before the next release is applied.
  ttlSecondsAfterFinished: 60
  template:
    metadata:
      labels: *labels
    spec:
      restartPolicy: OnFailure
      containers:
        - name: pitside
          args:
            - cluster
            - init
            - --if-missing
            - --shard=$(SHARD)
            - --cluster=shard-$(SHARD)
            - --nodes=pitside-shard-$(SHARD)-0,pitside-shard-$(SHARD)-1,pitside-shard-$(SHARD)-2
          env:
            - name: SHARD
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['pitside/shard']"}}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
