# A small stand-in for the upstream CRD, with the fields that the tests rely on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.route.openshift.io
spec:
  group: route.openshift.io
  names: {kind: Route, plural: routes}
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
              required: [to]
              properties:
                host: {type: string, maxLength: 253}
                subdomain: {type: string}
                path: {type: string, pattern: ^/}
                wildcardPolicy: {type: string, enum: [None, Subdomain, ""], default: None}
                httpHeaders: {type: object, x-kubernetes-preserve-unknown-fields: true}
                to: &backend
                  type: object
                  required: [kind, name]
                  properties:
                    kind: {type: string, enum: [Service, ""], default: Service}
                    name: {type: string, minLength: 1}
                    weight: {type: integer, minimum: 0, maximum: 256, default: 100}
                alternateBackends: {type: array, maxItems: 3, items: *backend}
                port:
                  type: object
                  required: [targetPort]
                  properties:
                    targetPort: {x-kubernetes-int-or-string: true}
                tls:
                  type: object
                  required: [termination]
                  properties:
                    termination: {type: string, enum: [edge, reencrypt, passthrough]}
                    insecureEdgeTerminationPolicy: {type: string, enum: [Allow, None, Redirect, ""]}
                    certificate: {type: string}
                    key: {type: string}
                    caCertificate: {type: string}
                    destinationCACertificate: {type: string}
                    externalCertificate: {type: object, properties: {name: {type: string}}}
