apiVersion: apps/v1
kind: StatefulSet
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: pitside
          volumeMounts:
            - {name: secret, mountPath: /run/secrets/pitside, readOnly: true}
      volumes:
        - name: secret
          secret:
            secretName: pitside
            items: [{key: cluster-secret, path: cluster-secret}]
