apiVersion: v1
kind: ServiceAccount
metadata:
  name: cdi-uploadproxy
  namespace: cdi
  annotations:
    argocd.argoproj.io/sync-options: PruneLast=true
