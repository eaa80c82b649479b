apiVersion: apps/v1
kind: StatefulSet
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: pitside
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports:
            - {name: trading, containerPort: 8080}
            - {name: admin, containerPort: 8081}
            - {name: peer, containerPort: 7000}
          volumeMounts:
            - {name: data, mountPath: /var/lib/pitside}
          # No CPU limit: a node that is throttled misses its heartbeats.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
          # A node answers nothing while it reads its journal.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            failureThreshold: 900
          # Not /readyz: a restart does not help a node that is waiting for the others.
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 12
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
