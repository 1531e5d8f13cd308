apiVersion: v1
kind: Service
metadata: { name: redis }
spec:
  selector: { app: redis }
  ports:
    - port: 6379
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: redis }
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: redis }
  template:
    metadata:
      labels: { app: redis }
    spec:
      # The image's user "redis".
      securityContext: { runAsUser: 999, runAsGroup: 999 }
      containers:
        - name: main
          image: redis:7.4
          # Nothing is saved: the patrol rebuilds the streams from MongoDB. The password stays off the command line.
          command:
            - sh
            - -c
            - |
              exec redis-server - <<END
              requirepass $REDIS_PASSWORD
              save ""
              END
          env:
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: stargrid, key: redis } }
          readinessProbe:
            tcpSocket: { port: 6379 }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
