# A patch: the stores' addresses and passwords, for the pods that need them.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    metadata:
      labels: { uses-stores: "true" }
    spec:
      containers:
        - name: main
          env:
            - name: MONGO_PASSWORD
              valueFrom: { secretKeyRef: { name: stargrid, key: mongo } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: stargrid, key: redis } }
            - name: STARGRID_MONGO_URL
              value: mongodb://stargrid:$(MONGO_PASSWORD)@mongo:27017/?authSource=admin
            - name: STARGRID_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379
