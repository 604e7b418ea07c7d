import { evaluateObjects } from '../../src/evaluation/objects.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { readManifests } from '../../src/kube/read.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';

/** Validates YAML text, or objects, as the file `app.yaml`. */
export async function validate(input, { kubeVersion, isApp, unfinished, placeholder, ...cluster } = {}) {
  const text =
    typeof input === 'string'
      ? input
      : [input]
          .flat()
          .map((it) => JSON.stringify(it))
          .join('\n---\n');
  const { manifests, findings: faults } = readManifests(new SourceText('app.yaml', text));
  if (faults.length > 0) throw new Error(`the test's input is unreadable: ${faults[0].message}`);
  const catalog = loadCatalog(kubeVersion).withCrds(manifests.map(({ value }) => value));
  const objects = { manifests, unfinished, placeholder, ...(isApp && { app: {} }) };
  const { findings, skipped } = await evaluateObjects(objects, { catalog, ...cluster });
  return { findings, skipped: skipped.map(({ ref: _ref, ...shown }) => shown) };
}

/** Each finding as `severity rule field`. */
export async function summary(input, options) {
  const { findings } = await validate(input, options);
  return findings.map(({ severity, rule, field }) => `${severity} ${rule} ${field}`);
}

export function object(apiVersion, kind, fields) {
  return { apiVersion, kind, ...fields, metadata: { name: 'web', ...fields?.metadata } };
}

/** A valid Pod, with more fields for its container and its spec. */
export function pod(container, spec) {
  return object('v1', 'Pod', { spec: { containers: [{ name: 'web', image: 'web:1', ...container }], ...spec } });
}

/** A CRD for `example.com/v1` whose `spec` has these properties. */
export function crd(kind, properties, { spec, version } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const status = { type: 'object', required: ['phase'], properties: { phase: { type: 'string' } } };
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties, ...spec }, status } };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, ...version }],
    },
  });
}
