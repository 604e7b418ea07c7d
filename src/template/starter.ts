// The text of a new app's files.
import type { Schema } from '../schema/schema.ts';
import { childSchemas, schemasAt } from '../schema/walk.ts';
import { SYNC_OPTIONS } from '../sync/options.ts';
import { descriptionOf } from './values/outline.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { wrap } from '../util/wrap.ts';
import { writeYaml, writeYamlStream } from '../yaml/write.ts';
import { APP_FILE_VERSION } from '../app/app-schema.ts';

export const EDITOR_SCHEMA_FILE = 'keelson.schema.json';
export const MODELINE = `# yaml-language-server: $schema=./${EDITOR_SCHEMA_FILE}`;
export const NAMESPACES_FILE = 'namespaces.yaml';

const WIDTH = 100;

export interface Starter {
  name: string;
  namespace: string;
  component: string;
  template: string;
  schema: Schema;
  values: JsonObject;
  /** The facts that the template asks for. */
  kubeVersion: string | undefined;
  apiVersions: readonly string[];
  /** Those that the app has to create. */
  namespaces: readonly string[];
}

export function appFileText(starter: Starter): string {
  const { name, namespace, component, template, schema, values, kubeVersion, apiVersions, namespaces } = starter;
  const asked = 'The template asks for this. Correct it, or remove it and run keelson lock.';
  const ownNamespaces = component === 'namespaces' ? 'own-namespaces' : 'namespaces';
  const lines = [
    MODELINE,
    ...entry('version', APP_FILE_VERSION),
    ...entry('name', name),
    ...entry('namespace', namespace),
    ...(kubeVersion ? [...comment(asked), ...entry('kubeVersion', kubeVersion)] : []),
    ...(apiVersions.length > 0 ? [...comment(asked), ...entry('apiVersions', [...apiVersions])] : []),
    ...section('components', [
      ...(namespaces.length > 0 ? entry(ownNamespaces, { manifests: [`./${NAMESPACES_FILE}`] }) : []),
      ...section(component, [
        ...entry('template', template),
        ...comment('keelson explain lists all the values of a template.'),
        ...commented('values', values, schemasAt(schema, [])),
      ]),
    ]),
  ];
  return `${lines.join('\n')}\n`;
}

/** The least that renders and has a test, by path in the template's folder. */
export function blankTemplateFiles(name: string): Record<string, string> {
  const lines = (...all: string[]): string => `${all.join('\n')}\n`;
  return {
    'values.yaml': lines(
      "# By default the component's name.",
      'name:',
      '# An empty map takes anything.',
      'labels: {}',
      '# An example, to be replaced.',
      'greeting: hello',
    ),
    'configmap.yaml.hbs': lines(
      'apiVersion: v1',
      'kind: ConfigMap',
      'metadata:',
      '  name: {{default values.name component}}',
      '  labels: {{values.labels}}',
      'data:',
      '  greeting: {{values.greeting}}',
    ),
    [`tests/${name}.test.yaml`]: lines(
      '- name: takes a greeting',
      '  values: {greeting: welcome}',
      '  expect:',
      `    - {object: ConfigMap/${name}, field: data.greeting, equals: welcome}`,
    ),
  };
}

/** Deleting a namespace deletes all that is in it, so Argo CD is told never to. */
export function namespacesText(names: readonly string[]): string {
  const annotations = { [SYNC_OPTIONS]: 'Prune=false,Delete=false' };
  return writeYamlStream(
    names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations } })),
  );
}

/** An entry in which each key of a map follows its description. */
function commented(key: string, value: Json, schemas: readonly Schema[]): string[] {
  if (!isObject(value) || Object.keys(value).length === 0) return entry(key, value);
  const body = Object.entries(value).flatMap(([name, child]) => {
    const described = childSchemas(schemas, name);
    return [...comment(descriptionOf(described) ?? ''), ...commented(name, child, described)];
  });
  return section(key, body);
}

function entry(key: string, value: Json): string[] {
  return writeYaml({ [key]: value })
    .slice(0, -1)
    .split('\n');
}

function section(key: string, body: readonly string[]): string[] {
  const opening = entry(key, {}).map((line) => line.replace(/ \{\}$/, ''));
  return [...opening, ...body.map((line) => line && `  ${line}`)];
}

function comment(text: string): string[] {
  return wrap(text, WIDTH).map((line) => `# ${line}`);
}
