apiVersion: v1
kind: Namespace
metadata:
  name: cdi
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
