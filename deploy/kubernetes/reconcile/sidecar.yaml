- op: add
  path: /spec/template/spec/containers/-
  value:
    name: reconcile
    image: pitside:0.1.0
    args: [reconcile, --postgres=$(PITSIDE_SINK_POSTGRES), --every=6h, --metrics=$(PITSIDE_SINK_METRICS)]
    envFrom:
      - configMapRef: {name: pitside}
    env:
      - name: PGPASSWORD
        valueFrom: {secretKeyRef: {name: pitside, key: postgres-password}}
    ports:
      - {name: metrics, containerPort: 9464}
    volumeMounts:
      - {name: data, mountPath: /var/lib/pitside, readOnly: true}
    resources:
      requests: {cpu: 10m, memory: 256Mi}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
