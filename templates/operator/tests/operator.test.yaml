- name: runs each role with its own rights
  namespace: widgets
  values: &values
    image: registry.example.com/widget-operator
    version: 1.0.0
    namespaceObject: {create: true}
    roles:
      controller:
        rbac:
          rules:
            - {apiGroups: [""], resources: [events], verbs: [create]}
  expect:
    - {object: Namespace/widgets}
    - {object: Deployment, field: "spec.template.spec.containers[0].image", contains: "widget-operator:1.0.0"}
    - {object: Role, field: rules, contains: {resources: [events]}}
    - {object: ClusterRole, absent: true}

- name: refuses a cluster that is too old
  kubeVersion: "1.30"
  values:
    <<: *values
    minKubeVersion: "1.31"
  fails: needs Kubernetes 1.31 or later

- name: takes its tag from version alone
  values:
    <<: *values
    image: registry.example.com/widget-operator:2
  fails: remove the tag or digest
