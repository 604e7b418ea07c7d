// argocd-cm, in the forms in which repositories hold it.
import { posix } from 'node:path';
import { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { isKeyInUse, SETTINGS_MAPS } from '../sync/settings.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../util/field-path.ts';
import { isObject, mapValues, type Json } from '../util/json.ts';
import { isSlipOf } from '../util/suggest.ts';
import { objectsOf } from '../workspace/rendered.ts';
import { readYaml } from '../yaml/read.ts';
import { sourcesOf } from '../argocd/sources/spec.ts';
import type { KubeObject } from '../kube/object.ts';
import type { DeployedApp } from './deployed-app.ts';

export type Settings = Readonly<Record<string, string>>;

const NAME = 'argocd-cm';

/** By key, the field of the operator's ArgoCD that sets it. */
const OPERATOR_FIELDS = {
  'application.instanceLabelKey': 'applicationInstanceLabelKey',
  'application.resourceTrackingMethod': 'resourceTrackingMethod',
  'kustomize.buildOptions': 'kustomizeBuildOptions',
  'resource.exclusions': 'resourceExclusions',
  'resource.inclusions': 'resourceInclusions',
};

const KNOWN_KEYS = [
  ...Object.keys(OPERATOR_FIELDS),
  'applicationsetcontroller.enable.policy.override',
  'applicationsetcontroller.policy',
  'controller.diff.server.side',
  'globalProjects',
  'installationID',
  'resource.compareoptions',
  'resource.customizations',
];

/** Why keys of the repository file have no effect. Argo CD has many more, so only a slip from one that counts here is named. */
export function misspeltSettings(settings: Settings): string[] {
  return Object.keys(settings).flatMap((key) => {
    const lower = key.toLowerCase();
    const meant = KNOWN_KEYS.find((it) => lower === it.toLowerCase() || isSlipOf(lower, it.toLowerCase()));
    return meant && meant !== key ? `the setting ${key} has no effect; did you mean ${meant}?` : [];
  });
}

/** The keys that bear on a render. */
export function buildSettings(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => /^(kustomize|helm|jsonnet)\./.test(key)));
}

export function settingsHeldIn(file: string, tree: FileTree): Settings {
  const documents = documentsOf(tree.read(file));
  return merged([...documents.flatMap(sectionsOf), ...documents.flatMap((it) => generatedFromFiles(it, file, tree))]);
}

/** The keys that a kustomization's generator takes from `files`, each written as `PATH` or `KEY=PATH`. */
function generatedFromFiles(document: Json, file: string, tree: FileTree): Json[] {
  return mapsAt(document, 'configMapGenerator')
    .filter(({ name }) => name === NAME)
    .flatMap((generator) => textsAt(generator, 'files'))
    .flatMap((entry) => {
      const path = posix.join(posix.dirname(file), entry.replace(/^.*=/, ''));
      const key = entry.includes('=') ? entry.split('=')[0]! : posix.basename(path);
      const isWanted = (key === 'globalProjects' || isKeyInUse(key)) && !path.startsWith('..');
      return isWanted && tree.kind(path) === 'file' ? [{ [key]: tree.read(path).text }] : [];
    });
}

/** What these apps print of argocd-cm, as far as they have been rendered. */
export function settingsRenderedBy(apps: readonly DeployedApp[]): Settings {
  const objects = apps.flatMap(({ rendered }) => (!rendered || rendered instanceof Error ? [] : objectsOf(rendered)));
  return merged(objects.filter(({ kind }) => kind === 'ConfigMap' || kind === 'ArgoCD').flatMap(sectionsOf));
}

/** The ConfigMap or a patch to it, a generator of it, the operator's ArgoCD, or values for the argo-cd chart. */
function sectionsOf(document: Json | undefined): (Json | undefined)[] {
  if (!isObject(document)) return [];
  const at = (...path: string[]): Json | undefined => valueAt(document, path);
  if (document.kind === 'ConfigMap')
    return SETTINGS_MAPS.includes(textAt(document, 'metadata', 'name')) ? [document.data] : [];
  if (document.kind === 'ArgoCD')
    return [mapValues(OPERATOR_FIELDS, (field) => at('spec', field) ?? null), at('spec', 'extraConfig')];
  if (document.kind === 'Application') {
    return sourcesOf(document as KubeObject)
      .flatMap((source) => [
        ...documentsOf(new SourceText('', textAt(source, 'helm', 'values'))),
        valueAt(source, ['helm', 'valuesObject']),
      ])
      .flatMap(sectionsOf);
  }
  const literals = mapsAt(document, 'configMapGenerator')
    .filter(({ name }) => name === NAME)
    .flatMap((generator) => textsAt(generator, 'literals'));
  const values = [document, ...Object.values(document)];
  return [
    ...literals.map(assignment),
    ...values.flatMap((it) => [
      valueAt(it, ['server', 'config']),
      valueAt(it, ['configs', 'cm']),
      valueAt(it, ['configs', 'params']),
    ]),
  ];
}

function assignment(line: string): Json {
  const [, key, value = ''] = /^([\w.-]+)=["']?(.*?)["']?$/s.exec(line) ?? [];
  return key ? { [key]: value } : {};
}

function documentsOf(source: SourceText): Json[] {
  return readYaml(source, 'kubectl').documents.map(({ value }) => value);
}

function merged(sections: readonly (Json | undefined)[]): Settings {
  const entries = sections.filter(isObject).flatMap((section) => Object.entries(section));
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (typeof value === 'object' ? [] : [[key, String(value)]])),
  );
}
