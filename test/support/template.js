import * as assert from 'uvu/assert';
import { diskTree } from '../../src/files/disk.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { InputError } from '../../src/findings/finding.ts';
import { Masker } from '../../src/secrets/masker.ts';
import { loadTemplate } from '../../src/template/template.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { scratch } from './scratch.js';

/** One line, so that what a test writes starts on line 2. */
export const HEAD = '<<: {apiVersion: v1, kind: Test, metadata: {name: test} }\n';

/** Loads `t.yaml.hbs`, or a map of files. Without a schema, any value is allowed. */
export function load(files) {
  const folder = scratch({
    'values.schema.yaml': 'type: object\n',
    ...(typeof files === 'string' ? { 't.yaml.hbs': HEAD + files } : files),
  });
  return loadTemplate(diskTree(folder, folder), '.');
}

/** Renders with values given as YAML text or as data; either way they are in `values.yaml`. */
export async function manifests(files, values = {}, context = {}) {
  const source = new SourceText('values.yaml', typeof values === 'string' ? values : JSON.stringify(values));
  return (await load(files)).render({
    values: readYaml(source, 'kubectl').documents[0],
    component: 'web',
    app: { name: 'shop', namespace: undefined, environment: undefined },
    cluster: { version: () => undefined, hasApi: () => undefined },
    unknown: [],
    secrets: [],
    masker: new Masker(),
    ...context,
  });
}

/** The fields that a template writes beside `HEAD`. */
export async function fields(...args) {
  const [manifest, ...others] = await manifests(...args);
  assert.is(others.length, 0);
  const { apiVersion: _apiVersion, kind: _kind, metadata: _metadata, ...rest } = manifest.value;
  return rest;
}

export async function findings(...args) {
  try {
    await manifests(...args);
  } catch (error) {
    if (error instanceof InputError) return error.findings;
    throw error;
  }
  return assert.unreachable('the template was accepted');
}

/** Each finding as `file:line:column rule`. */
export async function places(...args) {
  return (await findings(...args)).map(({ file, line, column, rule }) => `${file}:${line}:${column} ${rule}`);
}
