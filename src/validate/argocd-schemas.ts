// The fields of Argo CD's own kinds, as of 3.5, for where no CRD is at hand.
import type { Schema } from '../schema/schema.ts';
import { mapValues } from '../util/json.ts';

const text: Schema = { type: 'string' };
const flag: Schema = { type: 'boolean' };
const count: Schema = { type: 'integer' };
const countOrText: Schema = { 'x-kubernetes-int-or-string': true };
/** A map whose contents are free, or are not checked here. */
const anyMap: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const list = (items: Schema): Schema => ({ type: 'array', items });
const texts = list(text);
const textMap: Schema = { type: 'object', additionalProperties: text };

/** Each key names one field, or several of one type with spaces between them. A required one ends in `!`. */
function map(fields: Record<string, Schema>): Schema {
  const entries = Object.entries(fields).flatMap(([names, type]) => names.split(' ').map((it) => [it, type] as const));
  const bare = (name: string): string => name.replace('!', '');
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, type]) => [bare(name), type])),
    required: entries.flatMap(([name]) => (name.endsWith('!') ? bare(name) : [])),
  };
}

function optional(schema: Schema): Schema {
  const { properties, items } = schema;
  return {
    ...schema,
    ...(schema.required && { required: [] }),
    ...(properties && { properties: mapValues(properties, optional) }),
    ...(items && { items: optional(items) }),
  };
}

const pairs = list(map({ 'name! value!': text }));
const destination = map({ 'name namespace server': text });
const variables = list(map({ 'name! value!': text, code: flag }));

const tools = {
  directory: map({
    'include exclude': text,
    'recurse disableExtensionFilter': flag,
    jsonnet: map({ 'extVars tlas': variables, libs: texts }),
  }),
  helm: map({
    'releaseName namespace values version kubeVersion': text,
    'valueFiles apiVersions': texts,
    'ignoreMissingValueFiles passCredentials skipCrds skipSchemaValidation skipTests': flag,
    valuesObject: anyMap,
    parameters: list(map({ 'name value': text, forceString: flag })),
    fileParameters: list(map({ 'name path': text })),
  }),
  kustomize: map({
    'namePrefix nameSuffix namespace version kubeVersion': text,
    'images components apiVersions': texts,
    'commonLabels commonAnnotations': textMap,
    'forceCommonLabels forceCommonAnnotations commonAnnotationsEnvsubst': flag,
    'labelWithoutSelector labelIncludeTemplates ignoreMissingComponents': flag,
    replicas: list(map({ 'name!': text, 'count!': countOrText })),
    patches: list(
      map({
        'patch path': text,
        options: { type: 'object', additionalProperties: flag },
        target: map({ 'group version kind namespace name labelSelector annotationSelector': text }),
      }),
    ),
  }),
  plugin: map({ name: text, env: pairs, parameters: list(map({ 'name string': text, array: texts, map: textMap })) }),
};
const source = map({ 'repoURL! path chart targetRevision tagPrefix ref name': text, ...tools });

export { source as SOURCE_SCHEMA };

const application = map({
  'project!': text,
  'destination!': destination,
  source,
  sources: list(source),
  sourceHydrator: map({
    'drySource!': map({ 'repoURL! path! targetRevision!': text, ...tools }),
    'syncSource!': map({ 'path! targetBranch! repoURL': text }),
    hydrateTo: map({ 'targetBranch!': text }),
  }),
  syncPolicy: map({
    automated: map({ 'enabled prune selfHeal allowEmpty': flag }),
    syncOptions: texts,
    managedNamespaceMetadata: map({ 'labels annotations': textMap }),
    retry: map({ limit: count, refresh: flag, backoff: map({ 'duration maxDuration': text, factor: count }) }),
  }),
  ignoreDifferences: list(
    map({ 'group kind! namespace name': text, 'jsonPointers jqPathExpressions managedFieldsManagers': texts }),
  ),
  info: pairs,
  revisionHistoryLimit: count,
});

const templateMetadata = { 'name namespace': text, 'labels annotations': textMap, finalizers: texts };

/** A patch is read as a whole Application. */
export const TEMPLATE_PATCH_SCHEMA = map({
  'apiVersion kind': text,
  metadata: map({ ...templateMetadata, 'generateName creationTimestamp': text, ownerReferences: list(anyMap) }),
  spec: application,
  'operation status': anyMap,
});

const selector = map({ matchLabels: textMap, matchExpressions: list(map({ 'key! operator!': text, values: texts })) });
/** The set's own template fills in what a generator's leaves out. */
const template = optional(map({ metadata: map(templateMetadata), spec: application }));
const paths = list(map({ 'path!': text, exclude: flag }));
const simpleGenerators = {
  list: map({ elements: list({ 'x-kubernetes-preserve-unknown-fields': true }), elementsYaml: text, template }),
  clusters: map({ selector, values: textMap, flatList: flag, template }),
  git: map({
    'repoURL! revision! pathParamPrefix': text,
    'directories files': paths,
    values: textMap,
    requeueAfterSeconds: count,
    template,
  }),
  'scmProvider pullRequest clusterDecisionResource plugin': anyMap,
  selector,
};
const nested = { 'generators!': list(map({ ...simpleGenerators, 'matrix merge': anyMap })), template };

const innermost = { generators: list(map(simpleGenerators)), template: anyMap };
/** A matrix or merge inside another, which the CRD leaves to Argo CD. */
export const NESTED_GENERATOR_SCHEMAS = { matrix: map(innermost), merge: map({ ...innermost, mergeKeys: texts }) };

const step = map({ matchExpressions: list(map({ 'key operator': text, values: texts })), maxUpdate: countOrText });

const applicationSet = map({
  'generators!': list(
    map({ ...simpleGenerators, matrix: map(nested), merge: map({ ...nested, 'mergeKeys!': texts }) }),
  ),
  'template!': map({
    'metadata!': map(templateMetadata),
    'spec!': application,
  }),
  templatePatch: text,
  'goTemplate applyNestedSelectors': flag,
  goTemplateOptions: texts,
  syncPolicy: map({
    preserveResourcesOnDeletion: flag,
    applicationsSync: { ...text, enum: ['sync', 'create-only', 'create-update', 'create-delete'] },
  }),
  strategy: map({ 'type deletionOrder': text, rollingSync: map({ steps: list(step) }) }),
  preservedFields: map({ 'labels annotations': texts }),
  ignoreApplicationDifferences: list(map({ name: text, 'jsonPointers jqPathExpressions': texts })),
});

const project = map({
  description: text,
  'sourceRepos sourceNamespaces': texts,
  destinations: list(destination),
  'clusterResourceWhitelist clusterResourceBlacklist': list(map({ 'group! kind! name': text })),
  'namespaceResourceWhitelist namespaceResourceBlacklist': list(map({ 'group! kind!': text })),
  permitOnlyProjectScopedClusters: flag,
  destinationServiceAccounts: list(map({ 'server! namespace defaultServiceAccount!': text })),
  orphanedResources: map({ warn: flag, ignore: list(map({ 'group kind name': text })) }),
  roles: list(map({ 'name! description': text, 'groups policies': texts, jwtTokens: list(anyMap) })),
  signatureKeys: list(map({ 'keyID!': text })),
  sourceIntegrity: anyMap,
  syncWindows: list(
    map({
      'kind schedule duration timeZone description': text,
      'applications namespaces clusters': texts,
      'manualSync andOperator syncOverrun': flag,
    }),
  ),
});

export const ARGOCD_SCHEMAS: Readonly<Record<string, Schema>> = {
  Application: map({ 'spec!': application, 'operation status': anyMap }),
  ApplicationSet: map({ 'spec!': applicationSet, status: anyMap }),
  AppProject: map({ 'spec!': project, status: anyMap }),
};
