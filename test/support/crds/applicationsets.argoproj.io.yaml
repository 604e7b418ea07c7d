# A small stand-in for the upstream CRD, with the fields that the tests rely on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationsets.argoproj.io
spec:
  group: argoproj.io
  names: {kind: ApplicationSet, plural: applicationsets}
  scope: Namespaced
  versions:
    - name: v1alpha1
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
              required: [generators, template]
              properties:
                goTemplate: {type: boolean}
                generators: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                template: {type: object, x-kubernetes-preserve-unknown-fields: true}
