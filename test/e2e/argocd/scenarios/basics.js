import { application, configMap, deployment, service } from '../../../../scripts/differential/argocd/manifests.ts';

export default [
  {
    name: 'objects are created, updated and pruned',
    a: { 'argocd/app.yaml': application(), 'app/all.yaml': [deployment('web'), configMap('old'), configMap('same')] },
    b: { 'app/all.yaml': [deployment('web', { args: ['--verbose'] }), service('web'), configMap('same')] },
    expect: { objects: { 'Deployment/web': 'update', 'Service/web': 'create', 'ConfigMap/old': 'delete' } },
  },
  {
    name: 'a new selector fails the sync',
    a: { 'argocd/app.yaml': application(), 'app/web.yaml': deployment('web') },
    b: { 'app/web.yaml': deployment('shop', {}, { metadata: { name: 'web' } }) },
    expect: { result: 'Failed', status: 'OutOfSync' },
  },
  {
    name: 'a Service that was given an address cannot turn headless',
    a: { 'argocd/app.yaml': application(), 'app/web.yaml': service('web') },
    b: { 'app/web.yaml': service('web', { spec: { clusterIP: 'None' } }) },
    expect: { result: 'Failed', status: 'OutOfSync' },
  },
  {
    name: 'an automatic sync undoes drift in what it writes',
    a: {
      'argocd/app.yaml': application({ syncPolicy: { automated: { prune: true } } }),
      'app/all.yaml': [deployment('web'), configMap('theme')],
    },
    drift: [{ object: 'Deployment/web', patch: { spec: { replicas: 7 } } }],
    b: { 'app/all.yaml': [deployment('web'), configMap('theme', { colour: 'blue' })] },
    ask: ['diff', 'review --cluster'],
    expect: { objects: { 'Deployment/web': 'update', 'ConfigMap/theme': 'update' } },
  },
];
