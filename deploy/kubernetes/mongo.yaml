apiVersion: v1
kind: Service
metadata: { name: mongo }
spec:
  selector: { app: mongo }
  ports:
    - port: 27017
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: mongo }
spec:
  serviceName: mongo
  selector:
    matchLabels: { app: mongo }
  template:
    metadata:
      labels: { app: mongo }
    spec:
      # The image's user "mongodb".
      securityContext: { runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: mongo:8.0
          # On an empty volume the image makes this account, over loopback, and then starts with --auth.
          args: [mongod, --quiet, --wiredTigerCacheSizeGB, "1"]
          env:
            # The image sets rseq=0, with which mongod cannot run on Linux 6.19 to 7.0.13 (SERVER-121912).
            - name: GLIBC_TUNABLES
              value: glibc.pthread.rseq=1
            - name: MONGO_INITDB_ROOT_USERNAME
              value: stargrid
            - name: MONGO_INITDB_ROOT_PASSWORD
              valueFrom: { secretKeyRef: { name: stargrid, key: mongo } }
          readinessProbe:
            tcpSocket: { port: 27017 }
          resources:
            requests: { cpu: 500m, memory: 2Gi }
          volumeMounts:
            - { name: data, mountPath: /data/db }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
