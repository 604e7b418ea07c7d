- name: runs one pod with its storage
  component: cache
  values: &values
    image: valkey/valkey
    version: 8.1.3
    ports: [{name: valkey, port: 6379}]
    storage:
      data: {size: 1Gi, mountPath: /data}
  expect:
    - {object: StatefulSet/cache, field: "spec.template.spec.containers[0].image", equals: "valkey/valkey:8.1.3"}
    - {object: StatefulSet/cache, field: spec.volumeClaimTemplates, contains: {metadata: {name: data}}}
    - {object: Service, field: "spec.ports[name=valkey].port", equals: 6379}
    - {object: PodDisruptionBudget, absent: true}

- name: gets a disruption budget when it scales out
  values:
    <<: *values
    replicas: 3
  expect:
    - {object: StatefulSet, field: spec.replicas, equals: 3}
    - {object: PodDisruptionBudget, field: spec.maxUnavailable, equals: 1}

- name: needs an image
  values:
    <<: *values
    image: null
  fails: image

- name: refuses a mount without its volume
  values:
    <<: *values
    volumeMounts: [{name: logs, mountPath: /logs}]
  fails: there is no volume logs
