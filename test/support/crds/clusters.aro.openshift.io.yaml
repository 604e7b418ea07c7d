# A small stand-in for the upstream CRD, with the fields that the tests rely on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.aro.openshift.io
spec:
  group: aro.openshift.io
  names: {kind: Cluster, plural: clusters}
  scope: Cluster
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
              properties:
                resourceId: {type: string}
                location: {type: string}
                domain: {type: string}
                architectureVersion: {type: integer}
                gatewayDomains: {type: array, items: {type: string}}
                operatorflags: {type: object, additionalProperties: {type: string}}
