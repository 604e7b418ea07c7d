# A small stand-in for the upstream CRD, with the fields that the tests rely on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.argoproj.io
spec:
  group: argoproj.io
  names: {kind: Application, plural: applications}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [project, destination]
              properties:
                project: {type: string}
                source: {type: object, x-kubernetes-preserve-unknown-fields: true}
                syncPolicy: {type: object, x-kubernetes-preserve-unknown-fields: true}
                destination:
                  type: object
                  properties:
                    name: {type: string}
                    server: {type: string}
                    namespace: {type: string}
                ignoreDifferences:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [kind]
                    properties:
                      kind: {type: string}
                      jsonPointers: {type: array, items: {type: string}}
