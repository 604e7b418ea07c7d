description: >-
  An APIService for each version of an aggregated API. It can also grant the rights that the server behind it needs.
examples:
  - group: metrics.example.com
    versions: [v1]
    service: metrics-api
    injectCAFrom: metrics-api
type: object
required: [group, versions, service]
properties:
  group:
    description: The API group.
    type: string
    format: k8s-long-name
  versions:
    description: The versions that the server serves. Each gets an APIService named `VERSION.GROUP`.
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: string
      maxLength: 63
      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
  service:
    $ref: "#/$defs/label"
    description: The Service in front of the server.
  namespace:
    $ref: "#/$defs/label"
    description: The Service's namespace. By default the app's.
  port:
    description: The Service's port.
    type: integer
    minimum: 1
    maximum: 65535
    default: 443

  caBundle:
    description: The PEM certificates that vouch for the server. During a rotation, give the old and the new one.
    type: string
  injectCAFrom:
    description: Instead, the cert-manager Certificate whose CA is injected, as `NAME` or `NAMESPACE/NAME`.
    type: string
    pattern: ^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-a-z0-9.]*$
  serviceCA:
    description: Instead, have OpenShift inject its service CA.
    type: boolean
    default: false
  insecureSkipTLSVerify:
    description: Instead, do not check the server's certificate.
    type: boolean
    default: false

  groupPriorityMinimum:
    description: The group's place in discovery, where higher comes first.
    type: integer
    minimum: 1
    maximum: 20000
    default: 1000
  versionPriority:
    $ref: "#/$defs/versionPriority"
    description: Each version's place in the group. Among equals, Kubernetes prefers `v2` to `v1`, and `v1` to `v1beta1`.
    default: 15
  versionPriorities:
    description: Exceptions to `versionPriority`, by version.
    type: object
    additionalProperties: {$ref: "#/$defs/versionPriority"}

  release:
    description: What is installed, recorded on each APIService.
    type: object
    properties:
      version:
        description: The server's version, as the label `app.kubernetes.io/version` and as an annotation.
        type: string
        maxLength: 63
        pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$
      registry:
        description: The registry that its images come from, as an annotation.
        type: string
      identifier:
        description: Anything that tells this installation's configuration from another, as an annotation.
        type: string
      annotationPrefix:
        description: What precedes `version`, `registry` and `identifier` in the annotations' keys. By default `GROUP/`.
        type: string
  labels:
    $ref: "#/$defs/strings"
    description: Labels for every object. They win over the label from `release.version`.
  annotations:
    $ref: "#/$defs/strings"
    description: More annotations for each APIService.
  syncWave:
    description: The Argo CD sync wave of the APIServices. The default waits until the server, in wave 0, is healthy.
    type: integer
    default: 1

  rbac:
    description: Lets the server leave authentication and authorization to the cluster. By default nothing is granted.
    type: object
    required: [serviceAccount]
    properties:
      serviceAccount:
        description: The server's existing ServiceAccount, in the Service's namespace.
        type: string
        format: k8s-long-name
      admission:
        description: Also let it read namespaces, admission configuration and flow control, as a server built on `k8s.io/apiserver` does by default.
        type: boolean
        default: false

$defs:
  label:
    type: string
    format: k8s-short-name
  versionPriority:
    type: integer
    minimum: 1
    maximum: 1000
  strings:
    type: object
    additionalProperties: {type: string}
