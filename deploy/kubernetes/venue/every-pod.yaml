apiVersion: apps/v1
kind: StatefulSet
metadata: {name: any}
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        # Where this forbids io_uring, a node runs on epoll.
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pitside
          image: pitside:0.1.0
          envFrom:
            - configMapRef: {name: pitside}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
