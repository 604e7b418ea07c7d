description: >-
  A StatefulSet whose images, labels and annotations follow one version. It comes with a headless Service, a
  ServiceAccount, claim templates and a disruption budget.
examples:
  - image: valkey/valkey
    version: 8.1.3
    ports: [{name: valkey, port: 6379}]
    storage:
      data: {size: 1Gi, mountPath: /data}
    podSecurityContext: {runAsUser: 999, fsGroup: 999}
type: object
required: [image, version]
properties:
  name:
    $ref: "#/$defs/label"
    description: The StatefulSet's name, of at most 52 characters. By default the component's.
  namespace:
    $ref: "#/$defs/label"
    description: The namespace. By default the app's.
  image:
    $ref: "#/$defs/image"
    description: The image without a tag, such as `registry.example.com:5000/team/store`.
  version:
    description: The image's tag, and the version label and annotation of the StatefulSet and its pods.
    type: string
    maxLength: 63
    pattern: ^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$
  digest:
    description: Pins `image` to these bytes. It must change with `version`.
    type: string
    pattern: ^sha256:[0-9a-f]{64}$
  noDowngrade:
    description: Make `diff` and `review` block a fall in `version`.
    type: boolean
    default: true
  replicas:
    description: The number of pods.
    type: integer
    minimum: 0
    maximum: 2147483647
    default: 1
  autoscaled:
    description: Leave the number of pods to an autoscaler once the StatefulSet exists.
    type: boolean
    default: false

  containerName:
    $ref: "#/$defs/label"
    description: The main container's name. By default the StatefulSet's.
  imagePullPolicy:
    description: When the main container's image is pulled.
    type: string
    enum: [Always, IfNotPresent, Never]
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
    description: The ports of the main container and of the Service.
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
          description: Its number.
          type: integer
          minimum: 1
          maximum: 65535
        protocol:
          description: Its protocol.
          type: string
          enum: [TCP, UDP, SCTP]
          default: TCP
  probes:
    description: The main container's probes, each as Kubernetes takes it.
    type: object
    default: {}
    properties:
      defaults:
        description: Where a probe is not given, connect to the first TCP port.
        type: boolean
        default: true
      startup:
        description: The startup probe. The default allows ten minutes.
        type: object
      readiness:
        description: The readiness probe.
        type: object
      liveness:
        description: The liveness probe. The default restarts a container that has not answered for a minute.
        type: object
  lifecycle:
    description: The main container's `postStart` and `preStop` hooks.
    type: object
  resources:
    description: The main container's requests and limits. They replace `defaultResources` whole.
    type: object
  defaultResources:
    description: The requests and limits of each container that states none.
    type: object
    default:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 512Mi}
  securityContext:
    description: The security context of every container. A sidecar's or init container's own is merged over it.
    type: object
    default:
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
  initContainers:
    $ref: "#/$defs/containers"
    description: Containers that run to their end first, in order, as Kubernetes takes them.
  sidecars:
    $ref: "#/$defs/containers"
    description: Containers that run beside the main one, and are started before it.

  storage:
    description: A claim for each pod, by volume name. Kubernetes lets none of this change later, except `mountPath`.
    type: object
    propertyNames: {$ref: "#/$defs/label"}
    additionalProperties:
      type: object
      required: [size]
      properties:
        size:
          description: The size, such as `20Gi`.
          type: string
        mountPath:
          description: Where the main container mounts it.
          type: string
          pattern: ^/
        storageClassName:
          description: The StorageClass. By default the cluster's.
          type: string
        accessMode:
          description: Who may mount it at once.
          type: string
          enum: [ReadWriteOnce, ReadWriteOncePod, ReadWriteMany, ReadOnlyMany]
          default: ReadWriteOnce
        labels:
          $ref: "#/$defs/strings"
          description: The claim's labels, beside the selector's, which Kubernetes adds.
        annotations:
          $ref: "#/$defs/strings"
          description: The claim's annotations.
  claimRetention:
    description: The StatefulSet's `persistentVolumeClaimRetentionPolicy`. By default claims are kept.
    type: object
  volumes:
    $ref: "#/$defs/named"
    description: Other volumes, as in a pod.
  volumeMounts:
    $ref: "#/$defs/named"
    description: Other mounts of the main container, as in a container.

  podSecurityContext:
    description: The pod's security context. Outside OpenShift, add `fsGroup` so that the pod can write to its claims, and `runAsUser` if the image names no numeric user.
    type: object
    default:
      runAsNonRoot: true
      seccompProfile: {type: RuntimeDefault}
  spreadOver:
    $ref: "#/$defs/words"
    description: The node labels over which the scheduler tries to spread the pods.
    uniqueItems: true
    default: [kubernetes.io/hostname]
  podSpec:
    description: Any other fields of the pod, such as `nodeSelector`, `tolerations`, `priorityClassName` and `imagePullSecrets`.
    type: object
  restartOn:
    description: Any value, such as a configuration file's text. The pods restart when it changes.
  podManagementPolicy:
    description: Whether pods start one by one, Kubernetes' default, or together. It cannot change later.
    type: string
    enum: [OrderedReady, Parallel]
  updateStrategy:
    description: How pods are replaced, as in a StatefulSet.
    type: object
  minReadySeconds:
    description: How long a new pod must be ready before the next one is replaced.
    type: integer
    minimum: 0
  disruptionBudget:
    description: The PodDisruptionBudget.
    type: object
    default: {}
    properties:
      enabled:
        description: Render it. By default, when there is more than one replica or an autoscaler.
        type: boolean
      maxUnavailable:
        description: How many pods a drain may take at once, as a number or a percentage. Never 0, which would block every drain.
        type: [integer, string]
        minimum: 1
        pattern: ^([1-9][0-9]?|100)%$
        default: 1

  service:
    description: The Service that gives each pod its DNS name.
    type: object
    default: {}
    properties:
      create:
        description: Render it. If not, it must exist.
        type: boolean
        default: true
      name:
        $ref: "#/$defs/label"
        description: Its name, by default the StatefulSet's. It cannot change later.
      headless:
        description: Give it no cluster IP. It cannot change later.
        type: boolean
        default: true
      publishNotReadyAddresses:
        description: Publish pods before they are ready, for peers that must find each other to become so.
        type: boolean
        default: false
      annotations:
        $ref: "#/$defs/strings"
        description: Its annotations. They have no effect without `create`.
  serviceAccount:
    description: The pods' identity.
    type: object
    default: {}
    properties:
      create:
        description: Render the ServiceAccount. If not, it must exist.
        type: boolean
        default: true
      name:
        description: Its name. By default the StatefulSet's.
        type: string
        format: k8s-long-name
      automount:
        description: Mount its token in the pods. By default, only if `rbac` grants something.
        type: boolean
      annotations:
        $ref: "#/$defs/strings"
        description: Its annotations. They have no effect without `create`.
  rbac:
    description: What the ServiceAccount may do. By default nothing.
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
            description: Its name. The default, `NAMESPACE:NAME:ROLE`, changes with the role, which a binding cannot.
            type: string
            minLength: 1
          labels:
            $ref: "#/$defs/strings"
            description: Its labels, in place of the usual ones.
          replace:
            description: Have Argo CD delete and recreate it at each sync, so that its role can change.
            type: boolean
            default: false

  selectorLabel:
    description: The label that holds the name and selects the pods. It cannot change later.
    type: string
    minLength: 1
    default: app.kubernetes.io/name
  versionAnnotation:
    description: The annotation that holds `version`.
    type: string
    minLength: 1
    default: app.kubernetes.io/version
  managedBy:
    description: The label `app.kubernetes.io/managed-by`. The legacy scheme has none.
    type: string
  legacy:
    description: The label scheme of installations that were made with older labels, and whose selector cannot change.
    type: object
    default: {}
    properties:
      enabled:
        description: Use the legacy scheme.
        type: boolean
        default: false
      selectorLabel:
        description: Takes the place of `selectorLabel`.
        type: string
        minLength: 1
        default: app
      versionAnnotation:
        description: Takes the place of `versionAnnotation`.
        type: string
        minLength: 1
        default: version
  labels:
    $ref: "#/$defs/strings"
    description: More labels for every object and for the pods.
  annotations:
    $ref: "#/$defs/strings"
    description: More annotations for the StatefulSet.
  podLabels:
    $ref: "#/$defs/strings"
    description: More labels for the pods.
  podAnnotations:
    $ref: "#/$defs/strings"
    description: More annotations for the pods.
  syncWave:
    description: The Argo CD sync wave. The ServiceAccount and its rights come one wave earlier.
    type: integer
    default: 0

$defs:
  label:
    type: string
    format: k8s-short-name
  image:
    type: string
    pattern: ^[A-Za-z0-9\[][-\w.:/@\]]*$
  words:
    type: array
    items: {type: string}
  strings:
    type: object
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
          description: An image with its own tag or digest. By default the main container's.
        repository:
          $ref: "#/$defs/image"
          description: Instead, another image without a tag, which follows `version`.
        volumeMounts:
          $ref: "#/$defs/named"
          description: Its mounts, of `storage` and `volumes`.
