description: >-
  An OpenShift Route to a Service, re-encrypted by default. On a cluster without the Route API it renders nothing,
  or an Ingress if asked.
examples:
  - service: web
    serviceCA: true
type: object
required: [service]
properties:
  service:
    $ref: "#/$defs/label"
    description: The Service that receives the traffic.
  name:
    $ref: "#/$defs/subdomain"
    description: The Route's name. By default the Service's.
  namespace:
    $ref: "#/$defs/label"
    description: The namespace of the Route and its Service. By default the app's.
  port:
    $ref: "#/$defs/port"
    description: The name of one of the Service's ports, or the number of its target port. By default all of them.
  host:
    $ref: "#/$defs/subdomain"
    description: The public host name. By default OpenShift makes one, `NAME-NAMESPACE.DOMAIN`.
  subdomain:
    $ref: "#/$defs/subdomain"
    description: Instead of `host`, a name that each router puts before its own domain.
  wildcard:
    description: Also serve every sibling of `host`. It cannot change once the Route exists.
    type: boolean
    default: false
  path:
    description: Serve only the requests below this path.
    type: string
    pattern: ^/[^\s#]*$

  termination:
    description: Where TLS ends. `reencrypt` opens a new TLS connection to the pod, `edge` a plain one, and `passthrough` leaves TLS to the pod.
    type: string
    enum: [reencrypt, edge, passthrough]
    default: reencrypt
  destinationCA:
    description: For `reencrypt`, the PEM certificates that vouch for the pods. Not read where the cluster has no Route API.
    type: string
  serviceCA:
    description: For `reencrypt`, trust OpenShift's service CA instead of a `destinationCA`.
    type: boolean
    default: false
  insecurePolicy:
    description: What the router does with plain HTTP. By default it serves none.
    type: string
    enum: [None, Redirect, Allow]
  certificateSecret:
    $ref: "#/$defs/subdomain"
    description: A `kubernetes.io/tls` Secret with the certificate for `host`, which the router is given the right to read. By default the router's own certificate is served.
  certificate:
    description: The certificate for `host`, written into the Route, for routers that cannot read a Secret.
    type: object
    required: [cert, key]
    properties:
      cert:
        description: The PEM certificate, followed by any intermediates.
        type: string
      key:
        description: Its PEM private key.
        type: string
        writeOnly: true
      ca:
        description: The PEM certificates of its issuer.
        type: string

  timeout:
    $ref: "#/$defs/timeout"
    description: How long the router waits for the pod, as one number and one of the units `us`, `ms`, `s`, `m`, `h` and `d`.
    default: 60m
  tunnelTimeout:
    $ref: "#/$defs/timeout"
    description: The same for WebSockets and other tunnels.
  weight:
    $ref: "#/$defs/weight"
    description: The share of `service`, against those of `alternateBackends`. OpenShift's default is 100.
  alternateBackends:
    description: Other Services that take a share of the traffic.
    type: array
    maxItems: 3
    items:
      type: object
      required: [service, weight]
      properties:
        service:
          $ref: "#/$defs/label"
          description: The Service's name.
        weight:
          $ref: "#/$defs/weight"
          description: Its share.
  requestHeaders:
    $ref: "#/$defs/headers"
    description: Changes to the headers of each request.
  responseHeaders:
    $ref: "#/$defs/headers"
    description: Changes to the headers of each response.

  createOnce:
    description: Leave the object alone once it exists, so that edits in the cluster stay. Turn it off to let a change, such as a rotated CA, arrive.
    type: boolean
    default: true
  syncWave:
    description: The Argo CD sync wave. The default waits until the workloads of wave 0 are healthy.
    type: integer
    default: 1
  owner:
    description: The object whose deletion also deletes the Route.
    type: object
    required: [name, uid]
    properties:
      apiVersion:
        description: The owner's API version.
        type: string
        minLength: 1
        default: apps/v1
      kind:
        description: The owner's kind.
        type: string
        minLength: 1
        default: Deployment
      namespace:
        description: The owner's namespace, which must be the Route's. An owner without one is cluster-scoped, and is refused.
        type: string
      name:
        description: The owner's name.
        type: string
        minLength: 1
      uid:
        description: The owner's UID, usually a `$live` reference to its `metadata.uid`.
        type: string
        format: uuid
  labels:
    $ref: "#/$defs/strings"
    description: Labels for every object.
  annotations:
    $ref: "#/$defs/strings"
    description: More annotations for the Route.

  ingress:
    description: What to render where the cluster has no Route API.
    type: object
    default: {}
    properties:
      enabled:
        description: Render an Ingress for `host` and `path` there.
        type: boolean
        default: false
      className:
        $ref: "#/$defs/subdomain"
        description: The IngressClass. By default the cluster's.
      servicePort:
        $ref: "#/$defs/port"
        description: The Service's port. By default `port` if that is a name, else 80 for `edge` and 443 otherwise.
      annotations:
        $ref: "#/$defs/strings"
        description: Annotations for the Ingress, which is how its controller learns of timeouts and of TLS to the pods.

$defs:
  label:
    type: string
    format: k8s-short-name
  subdomain:
    type: string
    format: k8s-long-name
  port:
    type: [integer, string]
    minimum: 1
    maximum: 65535
    maxLength: 63
    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
  timeout:
    type: string
    maxLength: 16
  weight:
    type: integer
    minimum: 0
    maximum: 256
  strings:
    type: object
    additionalProperties: {type: string}
  headerName:
    type: string
    maxLength: 255
    pattern: "^[-!#$%&'*+.0-9A-Z^_`a-z|~]+$"
  headers:
    type: object
    properties:
      set:
        description: Headers to set, by name. A value is in HAProxy's log format, so a literal `%` is `%%`.
        type: object
        propertyNames: {$ref: "#/$defs/headerName"}
        additionalProperties: {type: string, minLength: 1, maxLength: 16384}
      delete:
        description: The names of headers to remove.
        type: array
        items: {$ref: "#/$defs/headerName"}
