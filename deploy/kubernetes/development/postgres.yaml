apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: postgres
          image: docker.io/library/postgres:17
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/pitside}
            - {name: POSTGRES_USER, value: pitside}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: pitside, key: postgres-password}}
          readinessProbe:
            tcpSocket: {port: 5432}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: postgres}
  ports: [{port: 5432}]
