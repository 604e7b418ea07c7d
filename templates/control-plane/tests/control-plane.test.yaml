- name: runs the three components in one pod
  values: &values
    version: v1.34.3
    network: {advertiseAddress: 192.0.2.10}
    dataStoreSchema: tenant
    dataStores:
      default:
        endpoints: [etcd.example.com:2379]
        tls:
          ca: {secretName: etcd-client}
          client: {secretName: etcd-client}
  expect:
    - {object: Deployment, field: "spec.template.spec.containers[name=kube-apiserver].image", contains: ":v1.34.3"}
    - {object: Deployment, field: spec.template.spec.containers, contains: {name: kube-controller-manager}}
    - {object: Deployment, field: spec.template.spec.containers, contains: {name: kube-scheduler}}

- name: refuses a pod range that overlaps the Service range
  values:
    <<: *values
    network: {advertiseAddress: 192.0.2.10, podCIDRs: [10.96.0.0/16], serviceCIDRs: [10.96.0.0/16]}
  fails: overlaps the Service range

- name: refuses a name as its address
  values:
    <<: *values
    network: {advertiseAddress: api.example.com}
  fails: advertiseAddress must be an IP address
