apiVersion: v1
kind: ServiceAccount
metadata:
  name: cdi-uploadproxy
  annotations: {argocd.argoproj.io/sync-options: PruneLast=true}
---
apiVersion: v1
kind: Service
metadata:
  name: cdi-uploadproxy
  labels: {cdi.kubevirt.io: cdi-uploadproxy}
  annotations: {argocd.argoproj.io/sync-options: PruneLast=true}
spec:
  selector: {cdi.kubevirt.io: cdi-uploadproxy}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cdi-uploadproxy
  labels:
    app.kubernetes.io/version: v1.10.0
    cdi.kubevirt.io: cdi-uploadproxy
  annotations:
    argocd.argoproj.io/sync-options: PruneLast=true
    keelson/no-downgrade: "true"
spec:
  selector:
    matchLabels: {cdi.kubevirt.io: cdi-uploadproxy}
  template:
    metadata:
      labels: {cdi.kubevirt.io: cdi-uploadproxy}
    spec:
      serviceAccountName: cdi-uploadproxy
      containers:
        - name: cdi-uploadproxy
          image: kubevirt/cdi-uploadproxy:v1.10.0
          ports: [{containerPort: 8443}]
