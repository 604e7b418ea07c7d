import * as assert from 'uvu/assert';
import { evaluateObjects } from '../../src/evaluation/objects.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { readManifests } from '../../src/kube/read.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { parsePath } from '../../src/util/field-path.ts';

/** A copy of an object with `{ 'spec.ports[0].name': value }` set; undefined removes a field. */
export function edited(object, edits) {
  const copy = structuredClone(object);
  for (const [text, value] of Object.entries(edits)) {
    const path = parsePath(text);
    const parent = path
      .slice(0, -1)
      .reduce((it, step, index) => (it[step] ??= typeof path[index + 1] === 'number' ? [] : {}), copy);
    parent[path.at(-1)] = structuredClone(value);
  }
  return JSON.parse(JSON.stringify(copy));
}

/** Makes objects of one kind, each from edits to the same `spec`. */
export function specMaker(apiVersion, kind, spec) {
  return (edits = {}) => ({ apiVersion, kind, metadata: { name: 'web' }, spec: edited(spec, edits) });
}

export async function findingsOf(object, kubeVersion, crds = []) {
  const { manifests } = readManifests(new SourceText('case.json', JSON.stringify(object, null, 1)));
  return (await evaluateObjects({ manifests }, { catalog: loadCatalog(kubeVersion).withCrds(crds) })).findings;
}

/** The server's reply to a strict dry run of creating an object of a built-in kind, or one of `crds`. */
export function dryRun(cluster, object, crds) {
  return create(cluster, object, 'dryRun=All&fieldValidation=Strict', crds);
}

async function create(cluster, object, query = 'fieldValidation=Strict', crds = []) {
  const { apiVersion, kind, metadata } = object;
  const { plural, namespaced } = loadCatalog().withCrds(crds).find(apiVersion, kind);
  const scope = namespaced ? `/namespaces/${metadata?.namespace ?? 'default'}` : '';
  const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${plural}`;
  const { status, body } = await cluster.request('POST', `${path}?${query}`, object);
  if (status === 201 && !query.includes('dryRun')) await cluster.request('DELETE', `${path}/${metadata.name}`);
  return { accepted: status === 201, message: body.message };
}

/**
 * Adds a test for each rule. `cases` is `{ 'rule-id': { refused: [object…], accepted: [object…] } }`: keelson must raise
 * that rule on each refused object and no error on an accepted one, and the real server must agree.
 * With `forReal: true` the objects are created and deleted, for a rule that a dry run passes over.
 */
export function testRules(test, rules, cases) {
  for (const { id, severity: level = 'error' } of rules) {
    test(`${id} agrees with the server`, async ({ cluster }) => {
      const { refused = [], accepted = [], forReal } = cases[id] ?? {};
      assert.ok(refused.length > 0, `${id} has no case`);
      for (const object of [...refused, ...accepted]) {
        const [server, findings] = await Promise.all([
          (forReal ? create : dryRun)(cluster, object),
          findingsOf(object),
        ]);
        const errors = findings.filter(({ severity }) => severity === 'error');
        const about = `${JSON.stringify(object)}\nserver: ${server.message}\nkeelson: ${errors.map((it) => `${it.rule}: ${it.message}`)}`;
        assert.is(server.accepted, accepted.includes(object), `the server disagrees with the case ${about}`);
        assert.ok(
          server.accepted
            ? errors.length === 0
            : findings.some(({ rule, severity }) => rule === id && severity === level),
          `keelson disagrees on ${about}`,
        );
      }
    });
  }
}

/** A rule's cases as edits of one valid object, which is itself accepted. */
export function variants(object, refused, accepted = []) {
  const apply = (edits) => edited(object, edits);
  return { refused: refused.map(apply), accepted: [{}, ...accepted].map(apply) };
}

/** The cases of several objects, for one rule. */
export function joined(...cases) {
  return { refused: cases.flatMap((it) => it.refused), accepted: cases.flatMap((it) => it.accepted) };
}
