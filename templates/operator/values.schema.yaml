description: >-
  An operator with a Deployment for each role, its RBAC and its CRDs, installed in order. Credentials come a wave
  before it, and the object that configures it a wave after.
examples:
  - image: registry.example.com/widget-operator
    version: 1.0.0
    namespaceObject: {create: true}
    roles:
      controller:
        ports: [{name: metrics, port: 8080}]
        rbac:
          rules:
            - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
            - {apiGroups: [""], resources: [events], verbs: [create, patch]}
type: object
required: [image, version, roles]
properties:
  name:
    $ref: "#/$defs/label"
    description: The operator's name, by default the component's. A role's objects are named `NAME-ROLE`, cluster-scoped ones too.
  namespace:
    $ref: "#/$defs/label"
    description: The namespace. By default the app's.
  namespaceObject:
    description: The Namespace itself.
    type: object
    properties:
      create:
        description: Render it. Argo CD never deletes it.
        type: boolean
        default: false
      labels:
        $ref: "#/$defs/strings"
        description: Its labels.
      annotations:
        $ref: "#/$defs/strings"
        description: Its annotations.
  image:
    $ref: "#/$defs/image"
    description: The image without a tag, such as `registry.example.com:5000/team/operator`.
  version:
    description: The image's tag, and the version label of each Deployment.
    type: string
    maxLength: 63
    pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$
  digest:
    description: Pins `image` to these bytes. It must change with `version`.
    type: string
    pattern: ^sha256:[0-9a-f]{64}$
  imagePullPolicy:
    description: When the operator's image is pulled.
    type: string
    enum: [Always, IfNotPresent, Never]
  noDowngrade:
    description: Make `diff` and `review` block a fall in `version`.
    type: boolean
    default: false
  containerName:
    $ref: "#/$defs/label"
    description: The name of the operator's container. By default the operator's.

  roles:
    description: The roles by name, each with its own Deployment and ServiceAccount. A role takes the values of `common`.
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/label"}
    additionalProperties: {$ref: "#/$defs/role"}
  common:
    $ref: "#/$defs/role"
    description: What every role starts from. A role's maps merge over these and its lists replace them; it cannot remove one.
    default:
      probes: {defaults: true, port: 8081}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      podSecurityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
  defaultResources:
    description: The requests and limits of each container that states none.
    type: object
    default:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}

  crds:
    description: The operator's CustomResourceDefinitions, each usually a `$yaml` reference to a file.
    type: array
    items:
      type: object
      required: [apiVersion, kind, metadata, spec]
      additionalProperties: true
      properties:
        apiVersion:
          description: Always `apiextensions.k8s.io/v1`.
          const: apiextensions.k8s.io/v1
        kind:
          description: Always `CustomResourceDefinition`.
          const: CustomResourceDefinition
        metadata:
          description: Its metadata.
          type: object
        spec:
          description: Its spec.
          type: object
  keepCrds:
    description: Never let Argo CD delete a CRD, which would delete all its objects.
    type: boolean
    default: true
  clusterObject:
    description: The custom resource that configures the operator. It is synced once every role is healthy, so new settings never reach an old operator.
    type: object
    required: [apiVersion, kind]
    properties:
      apiVersion:
        description: Its group and version.
        type: string
        pattern: ^[a-z0-9][-a-z0-9.]*/[a-z][-a-z0-9]*$
      kind:
        description: Its kind.
        type: string
        minLength: 1
      name:
        $ref: "#/$defs/subdomain"
        description: Its name.
        default: cluster
      namespace:
        $ref: "#/$defs/label"
        description: Its namespace, if its kind has one. By default the operator's for a kind in `crds`, else the app's.
      annotations:
        $ref: "#/$defs/strings"
        description: Its annotations.
      spec:
        description: Its spec.
        type: object
      choose:
        description: More fields of the spec, each taken from one entry of a list. An empty list fails the render.
        type: object
        additionalProperties:
          type: object
          required: [field]
          properties:
            from:
              $ref: "#/$defs/objects"
              description: The entries, such as a cluster's ingress profiles.
            prefer:
              description: The `name` of the entry to take. If none has it, the first is taken.
              type: string
            field:
              description: The entry's field that holds the value.
              type: string
              minLength: 1
  prerequisites:
    description: What must be known before the operator is installed or changed, by a name for the error.
    type: object
    additionalProperties:
      type: object
      properties:
        value:
          description: Usually a `$yaml` or `$live` reference. The render fails if it is unset, null, false or empty.
  minKubeVersion:
    description: Fail the render for a cluster older than this, such as `"1.30"`.
    type: string
    pattern: ^v?[0-9]+\.[0-9]+(\.[0-9]+)?$

  credentialsRequest:
    description: Asks OpenShift's cloud credential operator for a Secret with cloud credentials.
    type: object
    required: [secretName, providerSpec]
    properties:
      name:
        $ref: "#/$defs/subdomain"
        description: Its name. By default the operator's.
      secretName:
        $ref: "#/$defs/subdomain"
        description: The Secret to be written, in the operator's namespace.
      providerSpec:
        description: The rights to ask for, as the cloud credential operator takes them. `apiVersion` may be left out.
        type: object
        required: [kind]
        additionalProperties: true
        properties:
          kind:
            description: The cloud, such as `AzureProviderSpec`.
            type: string
            minLength: 1
      roles:
        $ref: "#/$defs/roleNames"
        description: The roles whose ServiceAccounts may use the credentials. By default all.
        minItems: 1
      cloudTokenPath:
        description: Under workload identity, where the pods mount their token.
        type: string
        pattern: ^/
      finalizers:
        $ref: "#/$defs/words"
        description: Its finalizers.
      labels:
        $ref: "#/$defs/strings"
        description: Its labels.
      annotations:
        $ref: "#/$defs/strings"
        description: Its annotations.
  upgradeableTo:
    description: Under workload identity, the OpenShift version that the cloud credentials are ready for. It is set on the existing CloudCredential `cluster`.
    type: string
    pattern: ^v?[0-9]+\.[0-9]+(\.[0-9]+(-[-0-9A-Za-z.]+)?)?$
  secrets:
    description: Secrets to render, by name. To keep keys out of Git, have something else write the Secret instead.
    type: object
    propertyNames: {$ref: "#/$defs/secretName"}
    additionalProperties:
      type: object
      properties:
        type:
          description: Its type, which cannot change later. By default `Opaque`.
          type: string
          minLength: 1
        certificates:
          $ref: "#/$defs/secretData"
          description: Its keys that hold PEM certificates.
        stringData:
          $ref: "#/$defs/secretData"
          description: Its other keys, as plain text.
          writeOnly: true
        restartOnRenewal:
          $ref: "#/$defs/roleNames"
          description: The roles to restart when `certificates` change. By default none.

  selectorLabel:
    description: The label that holds `NAME-ROLE` and selects a role's pods. It cannot change later.
    type: string
    minLength: 1
    default: app.kubernetes.io/name
  versionLabel:
    description: The label that holds `version`.
    type: string
    minLength: 1
    default: app.kubernetes.io/version
  labels:
    $ref: "#/$defs/strings"
    description: More labels for the pods and for every object that the operator owns.
  syncWave:
    description: The Argo CD sync wave of the Deployments. What they need comes one wave earlier, and `clusterObject` one later.
    type: integer
    default: 0

$defs:
  role:
    type: object
    properties:
      replicas:
        description: The number of pods, by default 1. Several are spread over nodes and get a disruption budget.
        type: integer
        minimum: 0
        maximum: 2147483647
      strategy:
        description: How pods are replaced, as in a Deployment; never merged. By default a new pod is ready before an old one stops.
        type: object
      command:
        $ref: "#/$defs/words"
        description: Replaces the image's entry point.
      args:
        $ref: "#/$defs/words"
        description: The arguments of the command.
      env:
        description: Environment variables, set in name order. Each is a string, or what Kubernetes takes as `valueFrom`.
        type: object
        additionalProperties:
          type: [string, object]
      envFrom:
        $ref: "#/$defs/objects"
        description: ConfigMaps and Secrets whose keys become variables, as in a container.
      ports:
        description: The TCP ports of the container and of the role's Service.
        type: array
        items:
          type: object
          required: [name, port]
          properties:
            name:
              description: The port's name.
              type: string
              maxLength: 15
              pattern: ^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$
            port:
              $ref: "#/$defs/port"
              description: Its number in the container.
            servicePort:
              $ref: "#/$defs/port"
              description: Its number in the Service. By default the same.
      service:
        description: The role's Service.
        type: object
        properties:
          create:
            description: Render it. By default, if the role has ports.
            type: boolean
          annotations:
            $ref: "#/$defs/strings"
            description: Its annotations.
      probes:
        description: The container's probes, each as Kubernetes takes it; never merged.
        type: object
        properties:
          defaults:
            description: Where a probe is not given, ask `/healthz` or `/readyz`, which a Kubebuilder project serves. On by default.
            type: boolean
          port:
            $ref: "#/$defs/port"
            description: The port that the default probes ask, by default 8081.
          startup:
            description: The startup probe. The default allows five minutes.
            type: object
          readiness:
            description: The readiness probe.
            type: object
          liveness:
            description: The liveness probe. The default restarts a container that has not answered for a minute.
            type: object
      resources:
        description: The container's requests and limits; never merged. By default `defaultResources`.
        type: object
      securityContext:
        description: The security context of every container, by default a restricted one. A sidecar's or init container's own is merged over it.
        type: object
      podSecurityContext:
        description: The pod's security context, by default a restricted one. Outside OpenShift, add `runAsUser` if the image names no numeric user.
        type: object
      initContainers:
        $ref: "#/$defs/containers"
        description: Containers that run to their end first, in order, as Kubernetes takes them.
      sidecars:
        $ref: "#/$defs/containers"
        description: Containers that run beside the operator's.
      volumes:
        $ref: "#/$defs/named"
        description: Volumes, as in a pod.
      volumeMounts:
        $ref: "#/$defs/named"
        description: The operator's mounts, as in a container.
      podSpec:
        description: Any other fields of the pod, such as `nodeSelector`, `tolerations`, `priorityClassName` and `imagePullSecrets`.
        type: object
      restartOn:
        description: Any value, such as a `$live` certificate. The pods restart when it changes, here or in `common`.
      restartedAt:
        description: A time such as `2026-03-01T09:00:00Z`. Changing it restarts the pods, as `kubectl rollout restart` does.
        type: string
        format: date-time
      rbac:
        description: What the role's ServiceAccount may do. By default nothing.
        type: object
        properties:
          rules:
            $ref: "#/$defs/objects"
            description: Its rights in its own namespace, as in a Role.
          clusterRules:
            $ref: "#/$defs/objects"
            description: Its rights in the whole cluster, as in a ClusterRole.
          clusterRole:
            description: An existing ClusterRole to bind it to in the whole cluster.
            type: string
            minLength: 1
          binding:
            description: The ClusterRoleBinding for `clusterRole`, where it must match one that exists.
            type: object
            properties:
              name:
                description: Its name. The default, `NAME-ROLE:CLUSTERROLE`, changes with the ClusterRole, which a binding cannot.
                type: string
                minLength: 1
      serviceAccount:
        description: The role's ServiceAccount.
        type: object
        properties:
          annotations:
            $ref: "#/$defs/strings"
            description: Its annotations.
      annotations:
        $ref: "#/$defs/strings"
        description: More annotations for the Deployment.
      podLabels:
        $ref: "#/$defs/strings"
        description: More labels for the pods.
      podAnnotations:
        $ref: "#/$defs/strings"
        description: More annotations for the pods.
  label:
    type: string
    format: k8s-short-name
  subdomain:
    type: string
    format: k8s-long-name
  # It may become part of an annotation's key.
  secretName:
    type: string
    format: k8s-long-name
    maxLength: 63
  image:
    type: string
    pattern: ^[A-Za-z0-9\[][-\w.:/@\]]*$
  port:
    type: integer
    minimum: 1
    maximum: 65535
  words:
    type: array
    items: {type: string}
  roleNames:
    type: array
    uniqueItems: true
    items: {type: string}
  strings:
    type: object
    additionalProperties: {type: string}
  secretData:
    type: object
    propertyNames: {maxLength: 253, pattern: '^\.?[-\w][-\w.]*$'}
    additionalProperties: {type: string}
  objects:
    type: array
    items: {type: object}
  named:
    type: array
    items:
      type: object
      required: [name]
      additionalProperties: true
      properties:
        name:
          $ref: "#/$defs/label"
          description: The volume's name.
  containers:
    type: array
    items:
      type: object
      required: [name]
      additionalProperties: true
      properties:
        name:
          $ref: "#/$defs/label"
          description: The container's name.
        image:
          $ref: "#/$defs/image"
          description: An image with its own tag or digest. By default the operator's.
        volumeMounts:
          $ref: "#/$defs/named"
          description: Its mounts, of `volumes`.
