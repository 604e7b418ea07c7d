# The Route that CDI's operator makes for its upload proxy, and the objects behind it.
version: 1
namespace: cdi
components:
  upload-proxy:
    manifests: [./upload-proxy.yaml]
  route:
    template: route@1
    values:
      service: cdi-uploadproxy
      destinationCA: {$live: {kind: Secret, name: cdi-upload-proxy-ca-key, key: tls.crt}}
      owner:
        namespace: cdi
        name: cdi-deployment
        uid: {$live: {kind: Deployment, name: cdi-deployment, field: metadata.uid}}
