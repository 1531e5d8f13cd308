apiVersion: v1
kind: Namespace
metadata:
  name: stargrid
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Workers run your programs, so they get no way to the stores.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: stores }
spec:
  podSelector:
    matchExpressions:
      - { key: app, operator: In, values: [mongo, redis] }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { uses-stores: "true" }
