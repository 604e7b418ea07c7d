import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { newPrivileges } from '../../../src/diff/risks/privilege.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const object = (apiVersion, kind, rest, annotations) => ({
  apiVersion,
  kind,
  metadata: { name: 'x', namespace: 'shop', annotations },
  ...rest,
});
const rule = (apiGroups, resources, verbs, more) => ({ apiGroups, resources, verbs, ...more });
const role = (...rules) => object(RBAC, 'ClusterRole', { rules });
const binding = (kind, name, ...accounts) =>
  object(RBAC, kind, {
    roleRef: { kind: 'ClusterRole', name },
    subjects: accounts.map((it) => ({ kind: 'ServiceAccount', name: it })),
  });
const pods = (spec) => object('apps/v1', 'DaemonSet', { spec: { template: { spec } } });
const privileged = (...names) =>
  pods({ containers: names.map((name) => ({ name, securityContext: { privileged: true } })) });
const capable = (...add) => pods({ containers: [{ name: 'a', securityContext: { capabilities: { add } } }] });
const service = (spec, annotations) =>
  object('v1', 'Service', { spec: { ports: [{ port: 443 }], ...spec } }, annotations);
const ingress = (hosts, ingressClassName) =>
  object('networking.k8s.io/v1', 'Ingress', { spec: { ingressClassName, rules: hosts.map((host) => ({ host })) } });
const route = (parent) =>
  object('gateway.networking.k8s.io/v1', 'HTTPRoute', { spec: { parentRefs: [parent], hostnames: ['a.example.com'] } });

const everything = role(rule(['*'], ['*'], ['*']));
const findLive = ({ metadata }) => (metadata.name === 'almighty' ? everything : undefined);
const fixedNodePort = { type: 'NodePort', ports: [{ port: 443, nodePort: 30_443 }] };
const balanced = { type: 'LoadBalancer' };

for (const [name, before, after, ...expected] of [
  [
    'a new binding to cluster-admin',
    undefined,
    binding('ClusterRoleBinding', 'cluster-admin', 'a'),
    'it gives ServiceAccount shop/a cluster-admin in the whole cluster',
  ],
  [
    'one more subject',
    binding('RoleBinding', 'cluster-admin', 'a'),
    binding('RoleBinding', 'cluster-admin', 'a', 'b'),
    'it gives ServiceAccount shop/b cluster-admin in its namespace',
  ],
  ['one subject less', binding('RoleBinding', 'cluster-admin', 'a', 'b'), binding('RoleBinding', 'cluster-admin', 'b')],
  [
    'a binding to a role that has wildcards',
    undefined,
    binding('RoleBinding', 'almighty', 'a'),
    'it gives ServiceAccount shop/a the wildcard rights of the ClusterRole almighty in its namespace',
  ],
  ['a binding to another role', undefined, binding('ClusterRoleBinding', 'view', 'a')],
  ['a role for everything', undefined, everything, 'it grants every verb on every resource'],
  [
    'a wider role',
    role(rule([''], ['secrets'], ['get'])),
    role(rule([''], ['secrets'], ['*']), rule(['apps'], ['*'], ['get', 'list'])),
    'it grants every verb on secrets; get, list on every resource of apps',
  ],
  ['a narrower role', everything, role(rule([''], ['pods'], ['*']))],
  [
    'a rule split in two',
    role(rule([''], ['pods', 'secrets'], ['*'])),
    role(rule([''], ['secrets'], ['*']), rule([''], ['pods'], ['*'])),
  ],
  ['every verb on one named object', undefined, role(rule([''], ['configmaps'], ['*'], { resourceNames: ['lock'] }))],
  ['a second privileged container', privileged('a'), privileged('a', 'b'), 'the container b is privileged'],
  ['a renamed container', privileged('a'), privileged('b')],
  ['capabilities in place of privileged', privileged('a'), capable('SYS_ADMIN')],
  ['capabilities', capable(), capable('NET_BIND_SERVICE', 'SYS_ADMIN'), 'the container a has the capability SYS_ADMIN'],
  [
    'the node',
    pods({ hostPID: true }),
    pods({ hostPID: true, hostNetwork: true, volumes: [{ hostPath: { path: '/' } }] }),
    "the pod shares the node's network, mounts the node's /",
  ],
  ['a load balancer', service({}), service(balanced), 'it opens port 443 on a load balancer'],
  [
    'an internal load balancer',
    undefined,
    service(balanced, { 'service.beta.kubernetes.io/azure-load-balancer-internal': 'true' }),
  ],
  [
    'source ranges that go',
    service({ ...balanced, loadBalancerSourceRanges: ['10.0.0.0/8'] }),
    service(balanced),
    'it opens port 443 on a load balancer',
  ],
  ['a new Service on a node port that the server picks', undefined, service({ type: 'NodePort' })],
  ['a new Service on a fixed node port', undefined, service(fixedNodePort), 'it opens port 443 through every node'],
  [
    'a Service that turns to node ports',
    service({}),
    service({ type: 'NodePort' }),
    'it opens port 443 through every node',
  ],
  ['a load balancer that keeps only its node ports', service(balanced), service(fixedNodePort)],
  [
    'one more host',
    ingress(['a.example.com']),
    ingress(['a.example.com', 'b.example.com', 'c.local']),
    'it opens the host b.example.com',
  ],
  [
    'a class that is no longer internal',
    ingress(['a.example.com'], 'nginx-internal'),
    ingress(['a.example.com'], 'nginx'),
    'it opens the host a.example.com',
  ],
  ['a route to a gateway', undefined, route({ name: 'edge' }), 'it opens the host a.example.com'],
  ['a route in a mesh', undefined, route({ kind: 'Service', name: 'web' })],
]) {
  test(`${name}: ${expected.length > 0 ? 'new' : 'nothing new'}`, () => {
    assert.equal(
      newPrivileges(before, after, findLive),
      expected.map((message) => ({ risk: 'privilege', message, blocks: false })),
    );
    assert.equal(newPrivileges(after, after, findLive), []);
  });
}

test.run();
