# A worker takes its slots and its memory from the limits below.
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker }
spec:
  replicas: 2
  selector:
    matchLabels: { app: worker }
  template:
    metadata:
      labels: { app: worker }
    spec:
      # The pod's first process then reaps the helpers of programs that have ended.
      shareProcessNamespace: true
      containers:
        - name: main
          image: stargrid
          args: [work, --server, "http://server:8080", --slots, $(CPUS)]
          env:
            - name: CPUS
              valueFrom: { resourceFieldRef: { resource: limits.cpu } }
            - name: STARGRID_WORKER_TOKEN
              valueFrom: { secretKeyRef: { name: stargrid, key: worker } }
          resources:
            limits: { cpu: "4", memory: 8Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: scratch, emptyDir: {} }
