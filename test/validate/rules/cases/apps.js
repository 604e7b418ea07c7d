import { edited } from '../../../support/rule-cases.js';

const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
const deployment = (edits) =>
  edited(
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web' },
      spec: { selector: { matchLabels: { app: 'web' } }, template },
    },
    edits,
  );

export const cases = {
  'workload-count': {
    refused: [deployment({ 'spec.replicas': -1 })],
    accepted: [deployment({ 'spec.replicas': 0 })],
  },
  'update-strategy': {
    refused: [deployment({ 'spec.strategy': { type: 'Recreate', rollingUpdate: { maxSurge: 1 } } })],
    accepted: [deployment({ 'spec.strategy': { type: 'Recreate' } })],
  },
};
