apiVersion: v1
kind: Namespace
metadata:
  name: ecotone
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # `enforce` judges only pods. This makes kubectl report a Deployment whose pods would be refused.
    pod-security.kubernetes.io/warn: restricted
