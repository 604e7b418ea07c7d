apiVersion: apps/v1
kind: Deployment
metadata:
  name: cdi-uploadproxy
  namespace: cdi
  annotations:
    argocd.argoproj.io/sync-options: PruneLast=true
    keelson/no-downgrade: "true"
  labels:
    app.kubernetes.io/version: v1.10.0
    cdi.kubevirt.io: cdi-uploadproxy
spec:
  selector:
    matchLabels:
      cdi.kubevirt.io: cdi-uploadproxy
  template:
    metadata:
      labels:
        cdi.kubevirt.io: cdi-uploadproxy
    spec:
      containers:
        - name: cdi-uploadproxy
          image: kubevirt/cdi-uploadproxy:v1.10.0
          ports:
            - containerPort: 8443
      serviceAccountName: cdi-uploadproxy
