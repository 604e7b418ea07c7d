# A small stand-in for the upstream CRD, with the fields that the tests rely on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: credentialsrequests.cloudcredential.openshift.io
spec:
  group: cloudcredential.openshift.io
  names: {kind: CredentialsRequest, plural: credentialsrequests}
  scope: Namespaced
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
              required: [secretRef]
              properties:
                providerSpec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                serviceAccountNames: {type: array, items: {type: string}}
                cloudTokenPath: {type: string}
                secretRef:
                  type: object
                  properties:
                    name: {type: string}
                    namespace: {type: string}
