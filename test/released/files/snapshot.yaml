kind: KeelsonSnapshot
apps:
  cdi:
    - apiVersion: v1
      kind: Namespace
      metadata:
        name: cdi
        annotations: {}
        labels:
          kubernetes.io/metadata.name: cdi
argocd: []
cluster:
  namespace: default
  apiVersions:
    - admissionregistration.k8s.io/v1
    - apiextensions.k8s.io/v1
    - apiregistration.k8s.io/v1
    - apps/v1
    - authentication.k8s.io/v1
    - authorization.k8s.io/v1
    - autoscaling/v1
    - autoscaling/v2
    - batch/v1
    - certificates.k8s.io/v1
    - coordination.k8s.io/v1
    - discovery.k8s.io/v1
    - events.k8s.io/v1
    - flowcontrol.apiserver.k8s.io/v1
    - networking.k8s.io/v1
    - node.k8s.io/v1
    - policy/v1
    - rbac.authorization.k8s.io/v1
    - resource.k8s.io/v1
    - route.openshift.io/v1
    - scheduling.k8s.io/v1
    - storage.k8s.io/v1
    - v1
  identity: e288ac2f-31c2-4a9f-94a7-865ead4d2aee
  kubeVersion: v1.34.3
covers:
  absent: []
  clusterScoped:
    APIService.apiregistration.k8s.io:
      - v1.
      - v1.admissionregistration.k8s.io
      - v1.apiextensions.k8s.io
      - v1.apps
      - v1.authentication.k8s.io
      - v1.authorization.k8s.io
      - v1.autoscaling
      - v1.batch
      - v1.certificates.k8s.io
      - v1.coordination.k8s.io
      - v1.discovery.k8s.io
      - v1.events.k8s.io
      - v1.flowcontrol.apiserver.k8s.io
      - v1.networking.k8s.io
      - v1.node.k8s.io
      - v1.policy
      - v1.rbac.authorization.k8s.io
      - v1.resource.k8s.io
      - v1.route.openshift.io
      - v1.scheduling.k8s.io
      - v1.storage.k8s.io
      - v2.autoscaling
    CSIDriver.storage.k8s.io: []
    ClusterRole.rbac.authorization.k8s.io:
      - admin
      - cluster-admin
      - edit
      - reader
      - system:aggregate-to-admin
      - system:aggregate-to-edit
      - system:aggregate-to-view
      - system:auth-delegator
      - system:basic-user
      - system:certificates.k8s.io:certificatesigningrequests:nodeclient
      - system:certificates.k8s.io:certificatesigningrequests:selfnodeclient
      - system:certificates.k8s.io:kube-apiserver-client-approver
      - system:certificates.k8s.io:kube-apiserver-client-kubelet-approver
      - system:certificates.k8s.io:kubelet-serving-approver
      - system:certificates.k8s.io:legacy-unknown-approver
      - system:controller:attachdetach-controller
      - system:controller:certificate-controller
      - system:controller:clusterrole-aggregation-controller
      - system:controller:cronjob-controller
      - system:controller:daemon-set-controller
      - system:controller:deployment-controller
      - system:controller:disruption-controller
      - system:controller:endpoint-controller
      - system:controller:endpointslice-controller
      - system:controller:endpointslicemirroring-controller
      - system:controller:ephemeral-volume-controller
      - system:controller:expand-controller
      - system:controller:generic-garbage-collector
      - system:controller:horizontal-pod-autoscaler
      - system:controller:job-controller
      - system:controller:legacy-service-account-token-cleaner
      - system:controller:namespace-controller
      - system:controller:node-controller
      - system:controller:persistent-volume-binder
      - system:controller:pod-garbage-collector
      - system:controller:pv-protection-controller
      - system:controller:pvc-protection-controller
      - system:controller:replicaset-controller
      - system:controller:replication-controller
      - system:controller:resource-claim-controller
      - system:controller:resourcequota-controller
      - system:controller:root-ca-cert-publisher
      - system:controller:route-controller
      - system:controller:selinux-warning-controller
      - system:controller:service-account-controller
      - system:controller:service-cidrs-controller
      - system:controller:service-controller
      - system:controller:statefulset-controller
      - system:controller:ttl-after-finished-controller
      - system:controller:ttl-controller
      - system:controller:validatingadmissionpolicy-status-controller
      - system:controller:volumeattributesclass-protection-controller
      - system:discovery
      - system:heapster
      - system:kube-aggregator
      - system:kube-controller-manager
      - system:kube-dns
      - system:kube-scheduler
      - system:kubelet-api-admin
      - system:monitoring
      - system:node
      - system:node-bootstrapper
      - system:node-problem-detector
      - system:node-proxier
      - system:persistent-volume-provisioner
      - system:public-info-viewer
      - system:service-account-issuer-discovery
      - system:volume-scheduler
      - view
    ClusterRoleBinding.rbac.authorization.k8s.io:
      - cluster-admin
      - reader
      - system:basic-user
      - system:controller:attachdetach-controller
      - system:controller:certificate-controller
      - system:controller:clusterrole-aggregation-controller
      - system:controller:cronjob-controller
      - system:controller:daemon-set-controller
      - system:controller:deployment-controller
      - system:controller:disruption-controller
      - system:controller:endpoint-controller
      - system:controller:endpointslice-controller
      - system:controller:endpointslicemirroring-controller
      - system:controller:ephemeral-volume-controller
      - system:controller:expand-controller
      - system:controller:generic-garbage-collector
      - system:controller:horizontal-pod-autoscaler
      - system:controller:job-controller
      - system:controller:legacy-service-account-token-cleaner
      - system:controller:namespace-controller
      - system:controller:node-controller
      - system:controller:persistent-volume-binder
      - system:controller:pod-garbage-collector
      - system:controller:pv-protection-controller
      - system:controller:pvc-protection-controller
      - system:controller:replicaset-controller
      - system:controller:replication-controller
      - system:controller:resource-claim-controller
      - system:controller:resourcequota-controller
      - system:controller:root-ca-cert-publisher
      - system:controller:route-controller
      - system:controller:selinux-warning-controller
      - system:controller:service-account-controller
      - system:controller:service-cidrs-controller
      - system:controller:service-controller
      - system:controller:statefulset-controller
      - system:controller:ttl-after-finished-controller
      - system:controller:ttl-controller
      - system:controller:validatingadmissionpolicy-status-controller
      - system:controller:volumeattributesclass-protection-controller
      - system:discovery
      - system:kube-controller-manager
      - system:kube-dns
      - system:kube-scheduler
      - system:monitoring
      - system:node
      - system:node-proxier
      - system:public-info-viewer
      - system:service-account-issuer-discovery
      - system:volume-scheduler
    CustomResourceDefinition.apiextensions.k8s.io:
      - routes.route.openshift.io
    DeviceClass.resource.k8s.io: []
    FlowSchema.flowcontrol.apiserver.k8s.io:
      - catch-all
      - exempt
      - global-default
      - kube-controller-manager
      - kube-scheduler
      - kube-system-service-accounts
      - probes
      - service-accounts
      - system-leader-election
      - system-node-high
      - system-nodes
    IngressClass.networking.k8s.io: []
    MutatingWebhookConfiguration.admissionregistration.k8s.io: []
    Namespace:
      - cdi
      - default
      - kube-node-lease
      - kube-public
      - kube-system
    PriorityClass.scheduling.k8s.io:
      - system-cluster-critical
      - system-node-critical
    PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io:
      - catch-all
      - exempt
      - global-default
      - leader-election
      - node-high
      - system
      - workload-high
      - workload-low
    ResourceSlice.resource.k8s.io: []
    RuntimeClass.node.k8s.io: []
    ServiceCIDR.networking.k8s.io:
      - kubernetes
    StorageClass.storage.k8s.io: []
    ValidatingAdmissionPolicy.admissionregistration.k8s.io: []
    ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io: []
    ValidatingWebhookConfiguration.admissionregistration.k8s.io: []
    VolumeAttributesClass.storage.k8s.io: []
  namespaced:
    CSIStorageCapacity.storage.k8s.io: []
    ConfigMap: []
    CronJob.batch: []
    DaemonSet.apps: []
    Deployment.apps:
      - cdi/cdi-deployment
      - cdi/cdi-uploadproxy
    HorizontalPodAutoscaler.autoscaling: []
    Ingress.networking.k8s.io: []
    Job.batch: []
    LimitRange: []
    NetworkPolicy.networking.k8s.io: []
    PersistentVolumeClaim: []
    PodDisruptionBudget.policy: []
    PodTemplate: []
    ReplicationController: []
    ResourceClaim.resource.k8s.io: []
    ResourceClaimTemplate.resource.k8s.io: []
    ResourceQuota: []
    Role.rbac.authorization.k8s.io: []
    RoleBinding.rbac.authorization.k8s.io: []
    Route.route.openshift.io:
      - cdi/cdi-uploadproxy
    Secret:
      - cdi/cdi-upload-proxy-ca-key
    Service:
      - cdi/cdi-uploadproxy
    ServiceAccount:
      - cdi/cdi-uploadproxy
    StatefulSet.apps: []
  namespaces:
    - cdi
gaps: []
objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: routes.route.openshift.io
      managedFields:
        - apiVersion: apiextensions.k8s.io/v1
          fieldsType: FieldsV1
          fieldsV1:
            f:spec:
              f:group: {}
              f:names:
                f:kind: {}
                f:plural: {}
              f:scope: {}
              f:versions: {}
          manager: kubectl
          operation: Apply
        - apiVersion: apiextensions.k8s.io/v1
          fieldsType: FieldsV1
          fieldsV1:
            f:status:
              f:acceptedNames:
                f:kind: {}
                f:listKind: {}
                f:plural: {}
                f:singular: {}
              f:conditions:
                k:{"type":"Established"}:
                  ".": {}
                  f:lastTransitionTime: {}
                  f:message: {}
                  f:reason: {}
                  f:status: {}
                  f:type: {}
                k:{"type":"NamesAccepted"}:
                  ".": {}
                  f:lastTransitionTime: {}
                  f:message: {}
                  f:reason: {}
                  f:status: {}
                  f:type: {}
          manager: kube-apiserver
          operation: Update
          subresource: status
    spec:
      conversion:
        strategy: None
      group: route.openshift.io
      names:
        kind: Route
        listKind: RouteList
        plural: routes
        singular: route
      scope: Namespaced
      versions:
        - name: v1
          schema:
            openAPIV3Schema:
              properties:
                spec:
                  properties:
                    alternateBackends:
                      items:
                        properties:
                          kind:
                            default: Service
                            enum:
                              - Service
                              - ""
                            type: string
                          name:
                            minLength: 1
                            type: string
                          weight:
                            default: 100
                            maximum: 256
                            minimum: 0
                            type: integer
                        required:
                          - kind
                          - name
                        type: object
                      maxItems: 3
                      type: array
                    host:
                      maxLength: 253
                      type: string
                    httpHeaders:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    path:
                      pattern: ^/
                      type: string
                    port:
                      properties:
                        targetPort:
                          x-kubernetes-int-or-string: true
                      required:
                        - targetPort
                      type: object
                    subdomain:
                      type: string
                    tls:
                      properties:
                        caCertificate:
                          type: string
                        certificate:
                          type: string
                        destinationCACertificate:
                          type: string
                        externalCertificate:
                          properties:
                            name:
                              type: string
                          type: object
                        insecureEdgeTerminationPolicy:
                          enum:
                            - Allow
                            - None
                            - Redirect
                            - ""
                          type: string
                        key:
                          type: string
                        termination:
                          enum:
                            - edge
                            - reencrypt
                            - passthrough
                          type: string
                      required:
                        - termination
                      type: object
                    to:
                      properties:
                        kind:
                          default: Service
                          enum:
                            - Service
                            - ""
                          type: string
                        name:
                          minLength: 1
                          type: string
                        weight:
                          default: 100
                          maximum: 256
                          minimum: 0
                          type: integer
                      required:
                        - kind
                        - name
                      type: object
                    wildcardPolicy:
                      default: None
                      enum:
                        - None
                        - Subdomain
                        - ""
                      type: string
                  required:
                    - to
                  type: object
                status:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
              type: object
          served: true
          storage: true
          subresources:
            status: {}
    status:
      acceptedNames:
        kind: Route
        listKind: RouteList
        plural: routes
        singular: route
      storedVersions:
        - v1
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: cdi-uploadproxy
      namespace: cdi
      annotations:
        argocd.argoproj.io/sync-options: PruneLast=true
        keelson/no-downgrade: "true"
      labels:
        app.kubernetes.io/version: v1.10.0
        cdi.kubevirt.io: cdi-uploadproxy
      managedFields:
        - apiVersion: apps/v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-options: {}
                f:keelson/no-downgrade: {}
              f:labels:
                f:app.kubernetes.io/version: {}
                f:cdi.kubevirt.io: {}
            f:spec:
              f:selector: {}
              f:template:
                f:metadata:
                  f:labels:
                    f:cdi.kubevirt.io: {}
                f:spec:
                  f:containers:
                    k:{"name":"cdi-uploadproxy"}:
                      ".": {}
                      f:image: {}
                      f:name: {}
                      f:ports:
                        k:{"containerPort":8443,"protocol":"TCP"}:
                          ".": {}
                          f:containerPort: {}
                  f:serviceAccountName: {}
          manager: argocd-controller
          operation: Apply
        - apiVersion: apps/v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-options: {}
                f:keelson/no-downgrade: {}
              f:labels:
                f:app.kubernetes.io/version: {}
                f:cdi.kubevirt.io: {}
            f:spec:
              f:selector: {}
              f:template:
                f:metadata:
                  f:labels:
                    f:cdi.kubevirt.io: {}
                f:spec:
                  f:containers:
                    k:{"name":"cdi-uploadproxy"}:
                      ".": {}
                      f:image: {}
                      f:name: {}
                      f:ports:
                        k:{"containerPort":8443,"protocol":"TCP"}:
                          ".": {}
                          f:containerPort: {}
                  f:serviceAccountName: {}
          manager: kubectl
          operation: Apply
    spec:
      progressDeadlineSeconds: 600
      replicas: 1
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          cdi.kubevirt.io: cdi-uploadproxy
      strategy:
        rollingUpdate:
          maxSurge: 25%
          maxUnavailable: 25%
        type: RollingUpdate
      template:
        metadata:
          labels:
            cdi.kubevirt.io: cdi-uploadproxy
        spec:
          containers:
            - name: cdi-uploadproxy
              image: kubevirt/cdi-uploadproxy:v1.10.0
              imagePullPolicy: IfNotPresent
              ports:
                - containerPort: 8443
                  protocol: TCP
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          serviceAccount: cdi-uploadproxy
          serviceAccountName: cdi-uploadproxy
          terminationGracePeriodSeconds: 30
  - apiVersion: route.openshift.io/v1
    kind: Route
    metadata:
      name: cdi-uploadproxy
      namespace: cdi
      annotations:
        argocd.argoproj.io/sync-wave: "1"
        haproxy.router.openshift.io/timeout: 60m
        keelson/create-once: "true"
      managedFields:
        - apiVersion: route.openshift.io/v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-wave: {}
                f:haproxy.router.openshift.io/timeout: {}
                f:keelson/create-once: {}
              f:ownerReferences:
                k:{"uid":"b75b29b3-11e1-4106-bfd4-5e11b025406c"}: {}
            f:spec:
              f:tls:
                f:destinationCACertificate: {}
                f:termination: {}
              f:to:
                f:kind: {}
                f:name: {}
          manager: argocd-controller
          operation: Apply
      ownerReferences:
        - apiVersion: apps/v1
          kind: Deployment
          name: cdi-deployment
          blockOwnerDeletion: true
          controller: true
          uid: b75b29b3-11e1-4106-bfd4-5e11b025406c
    spec:
      tls:
        destinationCACertificate: |
          -----BEGIN CERTIFICATE-----
          MIIBnDCCAUGgAwIBAgIUbWFV9iVJMbrh1cihQQg4QX0wVzYwCgYIKoZIzj0EAwIw
          IjEgMB4GA1UEAwwXZXhhbXBsZS11cGxvYWQtcHJveHktY2EwIBcNMjYxMjI1MDg1
          MzI5WhgPMjEyNjEyMDEwODUzMjlaMCIxIDAeBgNVBAMMF2V4YW1wbGUtdXBsb2Fk
          LXByb3h5LWNhMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEy9ge3NqpnpvHYnmQ
          5vXeyupBZYXic+cwFz+Xf/RbgXfiWaADiLdqyCe22nNobjyG7KTkJth/f7SEbxAe
          3gRT5KNTMFEwHQYDVR0OBBYEFOUWanqu6uqSaor/FqyeA7FLLOGLMB8GA1UdIwQY
          MBaAFOUWanqu6uqSaor/FqyeA7FLLOGLMA8GA1UdEwEB/wQFMAMBAf8wCgYIKoZI
          zj0EAwIDSQAwRgIhAJSGKVJHKNbbb5wwczD2h9RO3dDJByY4v9OniqhSv8WOAiEA
          gl5SKZuXgbID9eT7wVB2bgBD7LMI9s76wWnXKi6NJrw=
          -----END CERTIFICATE-----
        termination: reencrypt
      to:
        kind: Service
        name: cdi-uploadproxy
        weight: 100
      wildcardPolicy: None
  - apiVersion: v1
    kind: Service
    metadata:
      name: cdi-uploadproxy
      namespace: cdi
      annotations:
        argocd.argoproj.io/sync-options: PruneLast=true
      labels:
        cdi.kubevirt.io: cdi-uploadproxy
      managedFields:
        - apiVersion: v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-options: {}
              f:labels:
                f:cdi.kubevirt.io: {}
            f:spec:
              f:ports:
                k:{"port":443,"protocol":"TCP"}:
                  ".": {}
                  f:port: {}
                  f:targetPort: {}
              f:selector: {}
          manager: argocd-controller
          operation: Apply
        - apiVersion: v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-options: {}
              f:labels:
                f:cdi.kubevirt.io: {}
            f:spec:
              f:ports:
                k:{"port":443,"protocol":"TCP"}:
                  ".": {}
                  f:port: {}
                  f:targetPort: {}
              f:selector: {}
          manager: kubectl
          operation: Apply
    spec:
      clusterIP: "127.77.148.142"
      clusterIPs:
        - "127.77.148.142"
      internalTrafficPolicy: Cluster
      ipFamilies:
        - IPv4
      ipFamilyPolicy: SingleStack
      ports:
        - port: 443
          protocol: TCP
          targetPort: 8443
      selector:
        cdi.kubevirt.io: cdi-uploadproxy
      sessionAffinity: None
      type: ClusterIP
  - apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: cdi-uploadproxy
      namespace: cdi
      annotations:
        argocd.argoproj.io/sync-options: PruneLast=true
      managedFields:
        - apiVersion: v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-options: {}
          manager: argocd-controller
          operation: Apply
        - apiVersion: v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                f:argocd.argoproj.io/sync-options: {}
          manager: kubectl
          operation: Apply
version: 1
