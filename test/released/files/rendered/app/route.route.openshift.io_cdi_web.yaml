apiVersion: route.openshift.io/v1
kind: Route
metadata:
  name: web
  namespace: cdi
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    haproxy.router.openshift.io/timeout: 60m
    keelson/create-once: "true"
spec:
  tls:
    termination: reencrypt
  to:
    kind: Service
    name: web
