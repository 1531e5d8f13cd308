apiVersion: v1
kind: Service
metadata: { name: server }
spec:
  selector: { app: server }
  ports:
    - port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: server }
spec:
  # Uploads and exports lie on its own disk, so more than one would need sticky sessions.
  replicas: 1
  selector:
    matchLabels: { app: server }
  template:
    metadata:
      labels: { app: server }
    spec:
      containers:
        - name: main
          image: stargrid
          args: [serve, --host, 0.0.0.0, --port, "8080"]
          env:
            - name: STARGRID_TOKEN
              valueFrom: { secretKeyRef: { name: stargrid, key: control } }
            - name: STARGRID_WORKER_TOKEN
              valueFrom: { secretKeyRef: { name: stargrid, key: worker } }
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 10
          # Not /healthz: a restart does not bring a silent store back.
          livenessProbe:
            httpGet: { path: /, port: 8080 }
            initialDelaySeconds: 60
            timeoutSeconds: 30
          resources:
            requests: { cpu: 250m, memory: 512Mi }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - { name: data, emptyDir: {} }
