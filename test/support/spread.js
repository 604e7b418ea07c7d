// Asks a real API server about a built-in template's output, over a generated spread of values.
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { InputError, render } from '../../src/index.ts';
import { scratch } from './scratch.js';

/** A map that always has the `required` keys, and each of the `optional` ones with this chance. */
export function someOf(required, optional = {}, chance = 0.5) {
  const weighted = (arbitrary, share) => ({ arbitrary, weight: Math.round(share * 100) });
  const maybe = (it) => fc.oneof(weighted(fc.constant(undefined), 1 - chance), weighted(it, chance));
  const optionals = Object.entries(optional).map(([key, it]) => [key, maybe(it)]);
  return fc.record({ ...required, ...Object.fromEntries(optionals) });
}

/** Text that YAML or a template would take for something else. */
export const awkwardText = fc.constantFrom('no', '0644', '1e3', '', 'a: b', '- x', '---', '{{values}}', 'é\n', '~');

/**
 * Renders `runs` sets of `values`, a fast-check arbitrary, and has the server judge each object in a strict dry run.
 * A set that the template refuses with `fail` is replaced by another. keelson's own validation is off, so it hides nothing.
 * `app` is the rest of the app file. Returns every object, to check that the spread reached each kind.
 */
export async function acceptedSpread(cluster, { template, values, app = {}, runs = 40 }) {
  const send = dryRunner(cluster);
  const all = [];
  const isAccepted = fc.asyncProperty(values, async (given) => {
    const components = { spread: { template, values: given } };
    const cwd = scratch({ 'keelson.yaml': { version: 1, namespace: 'default', ...app, components } });
    const { objects } = await render({ cwd, validate: false }).catch(skipIfRefused);
    for (const object of objects) {
      const { status, body } = await send(object);
      assert.is(status, 201, `${object.kind} ${object.metadata.name}: ${body.message}`);
    }
    all.push(...objects);
  });
  await fc.assert(isAccepted, {
    seed: 1,
    numRuns: runs,
    maxSkipsPerRun: 10,
    endOnFailure: true,
    unbiased: true,
    includeErrorInReport: true,
  });
  return all;
}

export function kindsOf(objects) {
  return [...new Set(objects.map(({ kind }) => kind))].sort((a, b) => (a < b ? -1 : 1));
}

function skipIfRefused(error) {
  fc.pre(!(error instanceof InputError && error.findings.every(({ rule }) => rule === 'template-fail')));
  throw error;
}

/** Creates an object in a dry run. Its namespace is created for real, since a dry run needs it. */
function dryRunner({ request }) {
  const resources = new Map();
  const namespaces = new Set();
  return async (object) => {
    const { apiVersion, kind, metadata } = object;
    const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    if (!resources.has(base)) resources.set(base, (await request('GET', base)).body.resources ?? []);
    const resource = resources.get(base).find((it) => it.kind === kind && !it.name.includes('/'));
    assert.ok(resource, `the cluster does not serve ${apiVersion} ${kind}`);
    if (resource.namespaced && !namespaces.has(metadata.namespace)) {
      namespaces.add(metadata.namespace);
      await request('POST', '/api/v1/namespaces', { metadata: { name: metadata.namespace } });
    }
    const scope = resource.namespaced ? `/namespaces/${metadata.namespace}` : '';
    return request('POST', `${base}${scope}/${resource.name}?dryRun=All&fieldValidation=Strict`, object);
  };
}
