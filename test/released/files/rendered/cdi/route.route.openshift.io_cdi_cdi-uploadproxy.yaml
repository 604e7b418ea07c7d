apiVersion: route.openshift.io/v1
kind: Route
metadata:
  name: cdi-uploadproxy
  namespace: cdi
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    haproxy.router.openshift.io/timeout: 60m
    keelson/create-once: "true"
  ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: cdi-deployment
      blockOwnerDeletion: true
      controller: true
      uid: b75b29b3-11e1-4106-bfd4-5e11b025406c
spec:
  tls:
    destinationCACertificate: |
      -----BEGIN CERTIFICATE-----
      MIIBnDCCAUGgAwIBAgIUbWFV9iVJMbrh1cihQQg4QX0wVzYwCgYIKoZIzj0EAwIw
      IjEgMB4GA1UEAwwXZXhhbXBsZS11cGxvYWQtcHJveHktY2EwIBcNMjYxMjI1MDg1
      MzI5WhgPMjEyNjEyMDEwODUzMjlaMCIxIDAeBgNVBAMMF2V4YW1wbGUtdXBsb2Fk
      LXByb3h5LWNhMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEy9ge3NqpnpvHYnmQ
      5vXeyupBZYXic+cwFz+Xf/RbgXfiWaADiLdqyCe22nNobjyG7KTkJth/f7SEbxAe
      3gRT5KNTMFEwHQYDVR0OBBYEFOUWanqu6uqSaor/FqyeA7FLLOGLMB8GA1UdIwQY
      MBaAFOUWanqu6uqSaor/FqyeA7FLLOGLMA8GA1UdEwEB/wQFMAMBAf8wCgYIKoZI
      zj0EAwIDSQAwRgIhAJSGKVJHKNbbb5wwczD2h9RO3dDJByY4v9OniqhSv8WOAiEA
      gl5SKZuXgbID9eT7wVB2bgBD7LMI9s76wWnXKi6NJrw=
      -----END CERTIFICATE-----
    termination: reencrypt
  to:
    kind: Service
    name: cdi-uploadproxy
