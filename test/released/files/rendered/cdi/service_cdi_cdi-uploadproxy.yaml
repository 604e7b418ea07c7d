apiVersion: v1
kind: Service
metadata:
  name: cdi-uploadproxy
  namespace: cdi
  annotations:
    argocd.argoproj.io/sync-options: PruneLast=true
  labels:
    cdi.kubevirt.io: cdi-uploadproxy
spec:
  ports:
    - port: 443
      targetPort: 8443
  selector:
    cdi.kubevirt.io: cdi-uploadproxy
