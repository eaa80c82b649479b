apiVersion: apps/v1
kind: Deployment
metadata:
  name: pitside-sink
  labels: &labels {app.kubernetes.io/name: pitside, app.kubernetes.io/component: sink}
spec:
  replicas: 1
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: pitside
          args: [sink]
          env:
            - name: PGPASSWORD
              valueFrom: {secretKeyRef: {name: pitside, key: postgres-password}}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
