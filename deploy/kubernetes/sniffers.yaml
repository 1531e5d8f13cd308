# The three sniffers and the patrol.
apiVersion: apps/v1
kind: Deployment
metadata: { name: sniffers }
spec:
  selector:
    matchLabels: { app: sniffers }
  template:
    metadata:
      labels: { app: sniffers }
    spec:
      containers:
        - name: main
          image: stargrid
          args: [sniff, grid, model, spectrum, patrol]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
