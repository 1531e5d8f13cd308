# A patch: what every pod has in common.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A worker takes up to 20 s to hand its work back, and MongoDB writes a checkpoint.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: main
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
