description: >-
  A hosted Kubernetes control plane, as one Deployment on an etcd, PostgreSQL, MySQL or NATS store.
  It runs the API server, controller manager and scheduler of a tenant cluster, with certificates from existing
  Secrets or from cert-manager. A second output holds what the tenant cluster needs so that nodes can join.
examples:
  - version: v1.34.3
    network:
      advertiseAddress: 192.0.2.10
    dataStoreSchema: tenant
    dataStores:
      default:
        endpoints: [etcd.example.com:2379]
        tls:
          ca: {secretName: etcd-client}
          client: {secretName: etcd-client}
type: object
required: [version, network, dataStores, dataStoreSchema]
properties:
  name:
    description: The name of the Deployment and Service, and the prefix of other names. By default the component's.
    type: string
  output:
    description: Which cluster's objects to render. `host` runs the control plane; `tenant` is the cluster that it serves.
    type: string
    enum: [host, tenant]
    default: host
  version:
    description: The Kubernetes version, such as v1.34.3, up to 1.36. The `v` is optional.
    type: string
    maxLength: 63
  registry:
    description: Where the Kubernetes, Konnectivity and CoreDNS images come from.
    type: string
    pattern: '^[^\s@]*[^\s@/]$'
    default: registry.k8s.io
  replicas:
    description: How many pods run the control plane. 0 puts it to sleep.
    type: integer
    minimum: 0
    default: 2
  restart:
    description: Any text. Changing it restarts the pods, for instance after a Secret has changed.
    type: string

  network:
    description: The addresses of the API server and of the tenant cluster.
    type: object
    required: [advertiseAddress]
    properties:
      advertiseAddress:
        description: The IP address at which the tenant's nodes and pods reach the Service.
        type: string
      host:
        description: A DNS name for that address, which nodes then use instead.
        type: string
        format: k8s-long-name
      port:
        description: The port of the API server and of the Service.
        $ref: '#/$defs/port'
        default: 6443
      serviceCIDRs:
        description: The tenant's Service range, or one for each IP family.
        $ref: '#/$defs/ranges'
        default: [10.96.0.0/16]
      podCIDRs:
        description: The tenant's pod range, or one for each IP family.
        $ref: '#/$defs/ranges'
        default: [10.244.0.0/16]
      clusterDomain:
        description: The tenant's DNS domain.
        type: string
        format: k8s-long-name
        default: cluster.local
      dnsServiceIPs:
        description: >-
          The addresses of the tenant's DNS Service. By default the first Service range's base plus 10,
          or plus 16 for IPv6, and likewise for the second.
        type: array
        minItems: 1
        maxItems: 2
        items: {type: string}
      certSANs:
        description: More DNS names and IP addresses for the API server's certificate.
        type: array
        items: {type: string}

  service:
    description: The Service in front of the API server.
    type: object
    default: {}
    properties:
      type:
        description: With NodePort, each port is also its node port, so it must lie in 30000-32767.
        type: string
        enum: [ClusterIP, NodePort, LoadBalancer]
        default: ClusterIP
      labels: {description: More labels for the Service., $ref: '#/$defs/strings'}
      annotations: {description: More annotations for the Service., $ref: '#/$defs/strings'}
      clusterIP: {description: A fixed address in the host cluster., type: string}
      loadBalancerIP: {description: The address to ask the load balancer for., type: string}
      loadBalancerClass: {description: Which load balancer serves it., type: string}
      loadBalancerSourceRanges:
        description: The ranges that the load balancer lets in.
        type: array
        items: {type: string, format: cidr}

  dataStores:
    description: The stores that `dataStore` and `dataStoreOverrides` may name. Their databases and users must exist.
    type: object
    minProperties: 1
    additionalProperties:
      description: One store.
      type: object
      required: [endpoints]
      properties:
        driver:
          description: The kind of store. All but etcd are reached through a kine sidecar.
          type: string
          enum: [etcd, PostgreSQL, MySQL, NATS]
          default: etcd
        endpoints:
          description: Each is `host:port`, with no scheme. Only etcd takes more than one.
          type: array
          minItems: 1
          items: {type: string}
        prefix:
          description: Always refused. Every store uses `dataStoreSchema`.
          type: string
        basicAuth:
          description: The user and password for kine. Without them, the SQL user has the schema's name.
          type: object
          required: [secretName]
          properties:
            secretName: {$ref: '#/$defs/secretName'}
            usernameKey: {description: The Secret's key for the user., $ref: '#/$defs/key', default: username}
            passwordKey:
              description: The Secret's key for the password, which goes into a URL as it is.
              $ref: '#/$defs/key'
              default: password
        tls:
          description: A main etcd needs both parts. An override's store takes those of the main store.
          type: object
          required: [ca]
          properties:
            ca:
              description: The authorities that the store's certificate is checked against.
              type: object
              required: [secretName]
              properties:
                secretName: {$ref: '#/$defs/secretName'}
                certFile: {$ref: '#/$defs/certFile', default: ca.crt}
            client:
              description: The client certificate. For etcd, its common name is the user.
              type: object
              required: [secretName]
              properties:
                secretName: {$ref: '#/$defs/secretName'}
                certFile: {$ref: '#/$defs/certFile'}
                keyFile: {$ref: '#/$defs/keyFile'}
  dataStore:
    description: The main store, which holds every resource without an override.
    type: string
    default: default
  dataStoreSchema:
    description: This control plane's share of the store, which is a key prefix in etcd, a database in SQL or a bucket in NATS.
    type: string
    pattern: '^[A-Za-z0-9][A-Za-z0-9_-]*$'
    maxLength: 63
  dataStoreOverrides:
    description: Resources that live in another etcd. Existing objects do not move with them.
    type: array
    items:
      type: object
      required: [resource, dataStore]
      properties:
        resource:
          description: A built-in resource as `group/plural`, such as `apps/replicasets`, or `/events` in the core group.
          type: string
        dataStore: {description: The etcd store that holds it., type: string}

  pki:
    description: The certificates and keys. Each comes from a Secret in the control plane's namespace.
    type: object
    default: {}
    properties:
      certManager:
        description: Has cert-manager issue each entry that names no `secretName`.
        type: object
        default: {}
        properties:
          enabled: {description: Whether to render Issuers and Certificates., type: boolean, default: false}
          admin:
            description: Also issue NAME-admin-certificate, in the tenant's group system:masters.
            type: boolean
            default: false
          algorithm: {description: RSA with 2048 bits or ECDSA on P-256., type: string, enum: [RSA, ECDSA], default: RSA}
          duration: {description: How long a leaf certificate lasts., $ref: '#/$defs/hours', default: 8760h}
          caDuration:
            description: How long the authorities and the service account certificate last. Their keys never rotate.
            $ref: '#/$defs/hours'
            default: 87600h
      ca: {description: The cluster's authority. By default the Secret NAME-ca., $ref: '#/$defs/pair'}
      frontProxyCA:
        description: The front proxy's own authority. By default NAME-front-proxy-ca-certificate.
        $ref: '#/$defs/pair'
      apiServer: {description: The serving certificate. By default NAME-api-server-certificate., $ref: '#/$defs/pair'}
      kubeletClient:
        description: The API server's identity at kubelets. By default NAME-api-server-kubelet-client-certificate.
        $ref: '#/$defs/pair'
      frontProxyClient:
        description: The API server's identity at aggregated servers. By default NAME-front-proxy-client-certificate.
        $ref: '#/$defs/pair'
      serviceAccount:
        description: The key that signs tokens, with its public key or certificate. By default NAME-sa-certificate.
        $ref: '#/$defs/pair'
      controllerManager:
        description: The user system:kube-controller-manager. By default NAME-controller-manager-certificate.
        $ref: '#/$defs/client'
      scheduler:
        description: The user system:kube-scheduler. By default NAME-scheduler-certificate.
        $ref: '#/$defs/client'
      konnectivity:
        description: The user system:konnectivity-server. By default NAME-konnectivity-certificate.
        $ref: '#/$defs/client'

  admissionPlugins:
    description: Admission plugins to enable beyond the API server's defaults.
    type: array
    default: [NodeRestriction]
    uniqueItems: true
    items:
      type: string
      enum: [
        AlwaysAdmit, AlwaysDeny, AlwaysPullImages, CertificateApproval, CertificateSigning,
        CertificateSubjectRestriction, ClusterTrustBundleAttest, DefaultIngressClass, DefaultStorageClass,
        DefaultTolerationSeconds, DenyServiceExternalIPs, EventRateLimit, ExtendedResourceToleration,
        ImagePolicyWebhook, LimitPodHardAntiAffinityTopology, LimitRanger, MutatingAdmissionPolicy,
        MutatingAdmissionWebhook, NamespaceAutoProvision, NamespaceExists, NamespaceLifecycle, NodeRestriction,
        OwnerReferencesPermissionEnforcement, PersistentVolumeClaimResize, PodNodeSelector, PodSecurity,
        PodTolerationRestriction, PodTopologyLabels, Priority, ResourceQuota, RuntimeClass, ServiceAccount,
        StorageObjectInUseProtection, TaintNodesByCondition, ValidatingAdmissionPolicy, ValidatingAdmissionWebhook]
  apiServer:
    description: The kube-apiserver container.
    $ref: '#/$defs/container'
    default: {resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 4Gi}}}
  controllerManager:
    description: The kube-controller-manager container.
    $ref: '#/$defs/container'
    default: {resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 2Gi}}}
  scheduler:
    description: The kube-scheduler container.
    $ref: '#/$defs/container'
    default: {resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 1Gi}}}
  kine:
    description: The kine container, which runs when the main store is not etcd.
    $ref: '#/$defs/container'
    default:
      image: rancher/kine:v0.11.10-amd64
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 2Gi}}
  konnectivity:
    description: A tunnel through which the API server reaches nodes that it has no route to.
    type: object
    default: {}
    properties:
      enabled: {description: Whether to run the server and the agents., type: boolean, default: false}
      port: {description: The port that agents connect to., $ref: '#/$defs/port', default: 8132}
      version: {description: The tag of both images. By default v0.MINOR.0 for Kubernetes 1.MINOR., type: string}
      server:
        description: The konnectivity-server container.
        $ref: '#/$defs/container'
        default: {resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 512Mi}}}
      agent:
        description: The agents' DaemonSet, in the tenant output.
        type: object
        default: {}
        properties:
          image: {$ref: '#/$defs/image'}
          extraArgs: {$ref: '#/$defs/extraArgs'}
          resources: {$ref: '#/$defs/resources', default: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 256Mi}}}
          tolerations:
            description: The agents' tolerations.
            $ref: '#/$defs/objects'
            default: [{key: CriticalAddonsOnly, operator: Exists}]

  additionalInitContainers: {description: Init containers to run first., $ref: '#/$defs/containers'}
  additionalContainers: {description: More containers for the pod., $ref: '#/$defs/containers'}
  additionalVolumes:
    description: More volumes for the pod.
    type: array
    items:
      type: object
      required: [name]
      additionalProperties: true
      properties:
        name: {description: The name that mounts refer to., type: string}

  labels: {description: More labels for every object., $ref: '#/$defs/strings'}
  annotations: {description: More annotations for the Deployment., $ref: '#/$defs/strings'}
  podLabels: {description: More labels for the pods., $ref: '#/$defs/strings'}
  podAnnotations: {description: More annotations for the pods., $ref: '#/$defs/strings'}
  selectorLabels:
    description: 'Replaces the selector `keelson/control-plane: NAME`, to take over an existing Deployment.'
    $ref: '#/$defs/strings'
    minProperties: 1
  strategy:
    description: The Deployment's strategy. By default all new pods are ready before an old one stops.
    $ref: '#/$defs/object'
    default: {type: RollingUpdate, rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}
  disruptionBudget:
    description: Whether a PodDisruptionBudget lets only one of several pods be evicted at a time.
    type: boolean
    default: true
  podSecurityContext:
    description: The pods' security context. All containers share one user, since they share sockets.
    $ref: '#/$defs/object'
    default: {runAsNonRoot: true, runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
  securityContext:
    description: The security context of each container, and of each additional one that has none.
    $ref: '#/$defs/object'
    default: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
  serviceAccountName: {description: The pods' ServiceAccount in the host cluster. Its token is not mounted., type: string}
  imagePullSecrets:
    description: The names of Secrets for pulling the pods' images.
    type: array
    items: {type: string}
  nodeSelector: {description: The labels of the nodes that may run the pods., $ref: '#/$defs/strings'}
  tolerations: {description: The pods' tolerations., $ref: '#/$defs/objects'}
  affinity: {description: The pods' affinity., $ref: '#/$defs/object'}
  topologySpreadConstraints:
    description: How the pods spread. One without a `labelSelector` gets the Deployment's.
    $ref: '#/$defs/objects'
    default: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}]
  priorityClassName: {description: The pods' priority class., type: string}
  runtimeClassName: {description: The pods' runtime class., type: string}

  tenant:
    description: What the tenant output holds.
    type: object
    default: {}
    properties:
      join:
        description: The RBAC and ConfigMaps that `kubeadm join` needs.
        type: object
        default: {}
        properties:
          enabled: {description: Whether to render them., type: boolean, default: true}
          caCertificate: {description: The cluster's CA certificate as PEM. Joining nodes read it from cluster-info., type: string}
          kubelet: {description: Fields to merge over the nodes' KubeletConfiguration., $ref: '#/$defs/object'}
      coreDNS:
        description: The cluster's DNS.
        type: object
        default: {}
        properties:
          enabled: {description: Whether to render CoreDNS., type: boolean, default: true}
          image: {description: The whole image name. By default coredns/coredns:v1.12.1 from `registry`., $ref: '#/$defs/image'}
          replicas: {description: How many pods answer., type: integer, minimum: 1, default: 2}
          resources: {$ref: '#/$defs/resources', default: {requests: {cpu: 100m, memory: 70Mi}, limits: {memory: 256Mi}}}
      kubeProxy:
        description: The nodes' Service proxy.
        type: object
        default: {}
        properties:
          enabled: {description: Whether to render kube-proxy., type: boolean, default: true}
          image: {$ref: '#/$defs/image'}
          config: {description: Fields to merge over its KubeProxyConfiguration., $ref: '#/$defs/object'}
          resources: {$ref: '#/$defs/resources', default: {requests: {cpu: 50m, memory: 64Mi}}}

$defs:
  object: {type: object, additionalProperties: true}
  objects: {type: array, items: {$ref: '#/$defs/object'}}
  strings: {type: object, additionalProperties: {type: string}}
  port: {type: integer, minimum: 1, maximum: 65535}
  hours: {type: string, pattern: '^[1-9][0-9]{0,5}h$'}
  ranges: {type: array, minItems: 1, maxItems: 2, items: {type: string, format: cidr}}

  secretName: {description: The name of an existing Secret., type: string, format: k8s-long-name}
  key: {type: string, pattern: '^[-._A-Za-z0-9]+$'}
  certFile: {description: The Secret's key for the certificate., $ref: '#/$defs/key', default: tls.crt}
  keyFile: {description: The Secret's key for the private key., $ref: '#/$defs/key', default: tls.key}
  pair:
    type: object
    default: {}
    properties:
      secretName: {$ref: '#/$defs/secretName'}
      certFile: {$ref: '#/$defs/certFile'}
      keyFile: {$ref: '#/$defs/keyFile'}
  client:
    type: object
    default: {}
    properties:
      secretName: {$ref: '#/$defs/secretName'}
      certFile: {$ref: '#/$defs/certFile'}
      keyFile: {$ref: '#/$defs/keyFile'}
      kubeconfigFile: {description: The Secret's key for a whole kubeconfig to use instead., $ref: '#/$defs/key'}

  image: {description: The whole image name. By default it follows from `registry` and the version., type: string, minLength: 1}
  resources: {description: The container's requests and limits., $ref: '#/$defs/object'}
  extraArgs:
    description: More flags, by name without dashes. A list repeats its flag, and an empty one removes a default.
    type: object
    additionalProperties:
      type: [string, number, boolean, array]
      items: {type: [string, number, boolean]}
  volumeMounts:
    description: More mounts for the container.
    type: array
    items:
      type: object
      required: [name, mountPath]
      additionalProperties: true
      properties:
        name: {description: The volume to mount., type: string}
        mountPath: {description: Where it appears., type: string}
  container:
    type: object
    properties:
      image: {$ref: '#/$defs/image'}
      extraArgs: {$ref: '#/$defs/extraArgs'}
      env: {description: More environment variables., $ref: '#/$defs/objects'}
      volumeMounts: {$ref: '#/$defs/volumeMounts'}
      resources: {$ref: '#/$defs/resources'}
      probes:
        description: Fields to merge over the container's probes. One that has its own handler replaces the built-in handler.
        type: object
        properties:
          startup: {description: The startup probe., $ref: '#/$defs/object'}
          liveness: {description: The liveness probe., $ref: '#/$defs/object'}
          readiness: {description: The readiness probe., $ref: '#/$defs/object'}
  containers:
    type: array
    items:
      type: object
      required: [name, image]
      additionalProperties: true
      properties:
        name: {description: A name that no other container has., type: string}
        image: {description: The container's image., type: string, minLength: 1}
        volumeMounts: {$ref: '#/$defs/volumeMounts'}
        ports:
          description: The ports that it listens on, which no other container may use.
          type: array
          items:
            type: object
            required: [containerPort]
            additionalProperties: true
            properties:
              containerPort: {description: The port's number., $ref: '#/$defs/port'}
