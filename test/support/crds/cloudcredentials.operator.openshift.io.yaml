# A small stand-in for the upstream CRD, with the fields that the tests rely on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cloudcredentials.operator.openshift.io
spec:
  group: operator.openshift.io
  names: {kind: CloudCredential, plural: cloudcredentials}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                credentialsMode: {type: string, enum: ["", Manual, Mint, Passthrough]}
                logLevel: {type: string, default: Normal}
