- name: registers each version, with a CA from cert-manager
  namespace: metrics
  values: &values
    group: metrics.example.com
    versions: [v1, v1beta1]
    service: metrics-api
    injectCAFrom: metrics-api
  snapshot: true

- name: binds its service account to the roles for delegated authentication
  values:
    <<: *values
    rbac: {serviceAccount: metrics}
  expect:
    - {object: ClusterRoleBinding, field: roleRef.name, equals: "system:auth-delegator"}
    - {object: RoleBinding, field: metadata.namespace, equals: kube-system}
    - {object: RoleBinding, field: subjects, contains: {name: metrics, namespace: default}}
    - {object: ClusterRole, absent: true}

- name: needs one source of trust
  values:
    <<: *values
    serviceCA: true
  fails: set exactly one of

- name: refuses a group of Kubernetes' own
  values:
    <<: *values
    group: apps
  fails: Kubernetes serves apps itself
