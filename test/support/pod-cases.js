import { edited } from './rule-cases.js';

const spec = { containers: [{ name: 'web', image: 'web:1' }] };

export const pod = (edits) => edited({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec }, edits);

/** A pod template, which unlike a Pod meets no admission plugin, with these edits to its pod spec. */
export const podSpec = (edits, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'PodTemplate',
  metadata: { name: 'web' },
  template: { metadata, spec: edited(spec, edits) },
});

export const container = (fields, edits) =>
  podSpec({ 'containers[0]': { ...spec.containers[0], ...fields }, ...edits });

export const workload = (kind, edits) =>
  edited(
    {
      apiVersion: 'apps/v1',
      kind,
      metadata: { name: 'web' },
      spec: { selector: { matchLabels: { app: 'web' } }, template: { metadata: { labels: { app: 'web' } }, spec } },
    },
    edits,
  );

export const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

/** The cases that `build` makes of each refused and each accepted value. */
export const casesOf = (build, refused, accepted = []) => ({
  refused: refused.map((value) => build(value)),
  accepted: accepted.map((value) => build(value)),
});

export const joined = (...groups) => ({
  refused: groups.flatMap(({ refused = [] }) => refused),
  accepted: groups.flatMap(({ accepted = [] }) => accepted),
});
