import { render } from '../../src/index.ts';
import { scratch } from './scratch.js';

export const ETCD_TLS = { ca: { secretName: 'etcd-client' }, client: { secretName: 'etcd-client' } };

const REQUIRED = {
  version: 'v1.34.3',
  network: { advertiseAddress: '192.0.2.10' },
  dataStoreSchema: 'blue',
  dataStores: { default: { endpoints: ['etcd:2379'], tls: ETCD_TLS } },
};

/** Renders the control plane `blue` in the namespace `tenants`. Each of these values replaces a required one whole. */
export async function renderControlPlane(values = {}) {
  const components = { blue: { template: 'control-plane', values: { ...REQUIRED, ...values } } };
  const { objects, findings } = await render({
    cwd: scratch({ 'keelson.yaml': { version: 1, namespace: 'tenants', components } }),
  });
  const find = (kind, name) => objects.find((it) => it.kind === kind && it.metadata.name === name);
  const pod = find('Deployment', values.name ?? 'blue')?.spec.template.spec;
  return { objects, findings, find, pod, container: (name) => pod.containers.find((it) => it.name === name) };
}

/** Every value that a container's arguments give this flag. */
export function flagValues({ args }, name) {
  return args.filter((it) => it.startsWith(`--${name}=`)).map((it) => it.slice(name.length + 3));
}
