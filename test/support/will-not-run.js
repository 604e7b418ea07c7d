// Small objects for the tests of what is accepted and does not run.
export const workload = (name, { kind = 'Deployment', pod, container, annotations, ...spec } = {}) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name, annotations },
  spec: {
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name: 'main', image: 'web:1', ...container }], ...pod },
    },
    ...spec,
  },
});

export const budget = (name, spec) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name },
  spec: { selector: { matchLabels: { app: name } }, ...spec },
});

export const claim = (name, ...accessModes) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name },
  spec: { accessModes, resources: { requests: { storage: '1Gi' } } },
});

export const mounting = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });

export const nodePortService = (name, ...ports) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { type: 'NodePort', ports: ports.map((port, index) => ({ name: `p${index}`, port: 80, ...port })) },
});

export const listOf = (items) => ({ apiVersion: 'v1', kind: 'List', items });
