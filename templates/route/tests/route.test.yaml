- name: is a Route where the cluster serves them
  apiVersions: [route.openshift.io/v1]
  values: {service: web, serviceCA: true, timeout: 90s}
  expect:
    - {object: Route, field: spec.to, contains: {kind: Service, name: web}}
    - {object: Route, field: "metadata.annotations[haproxy.router.openshift.io/timeout]", equals: 90s}
    - {object: Route, field: spec.host, absent: true}
    - {object: Ingress, absent: true}

- name: is an Ingress elsewhere, if asked
  values: {service: web, host: web.example.com, termination: edge, ingress: {enabled: true}}
  expect:
    - {object: Route, absent: true}
    - object: Ingress
      field: spec.rules[host=web.example.com].http.paths[0].backend.service
      equals: {name: web, port: {number: 80}}

- name: needs a host for an Ingress
  values: {service: web, termination: edge, ingress: {enabled: true}}
  fails: an Ingress needs a host

- name: refuses a timeout that the router would ignore
  apiVersions: [route.openshift.io/v1]
  values: {service: web, serviceCA: true, timeout: 1h30m}
  fails: the router would ignore this timeout
