import type { KubeObject } from '../../kube/object.ts';
import type { IgnoreRule } from '../../sync/application.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { API_VERSION, FINALIZER } from '../constants.ts';
import { GENERATE_PATHS } from './generate-paths.ts';

/** As deploy/plugin.yaml has it. */
const PLUGIN_NAME = 'keelson';

export type Destination = { name?: string; server?: string; namespace?: string };

/** What differs between the Applications of one app. */
export type Placement = {
  name: string;
  environment?: string;
  project: string;
  destination: Destination;
  paths: string;
  ignoreDifferences: IgnoreRule[];
};

/** What they have in common. */
export type Common = {
  argocdNamespace: string;
  source: { repoURL: string; targetRevision: string; path: string };
  /** The plugin's parameters other than `env`. */
  parameters: JsonObject[];
  finalizer: boolean;
  autoSync: boolean;
  /** An automatic sync may prune every object. */
  allowEmpty: boolean;
};

export function applicationObject(placement: Placement, common: Common): KubeObject {
  const { metadata, spec } = contentOf(placement, common, placement.ignoreDifferences.length > 0);
  return {
    apiVersion: API_VERSION,
    kind: 'Application',
    metadata: { name: placement.name, namespace: common.argocdNamespace, ...metadata },
    spec,
  };
}

/** A field of a template can only become a string. Maps and lists have to go through the patch. */
const TEMPLATE_PATCH = `spec:
  destination: {{ toJson .destination }}
  ignoreDifferences: {{ toJson .ignoreDifferences }}
`;

const PLACEHOLDERS: Placement = {
  name: '{{ .name }}',
  environment: '{{ .environment }}',
  project: '{{ .project }}',
  destination: {},
  paths: '{{ .paths }}',
  ignoreDifferences: [],
};

/** Each element is data to Argo CD, while every string and key of the template is a Go template. */
export function applicationSetObject(name: string, elements: Placement[], common: Common): KubeObject {
  const ignoresFields = elements.some(({ ignoreDifferences }) => ignoreDifferences.length > 0);
  return {
    apiVersion: API_VERSION,
    kind: 'ApplicationSet',
    metadata: { name, namespace: common.argocdNamespace },
    spec: {
      goTemplate: true,
      goTemplateOptions: ['missingkey=error'],
      generators: [{ list: { elements } }],
      // Without this, Argo CD adds the finalizer of its own accord.
      ...(!common.finalizer && { syncPolicy: { preserveResourcesOnDeletion: true } }),
      template: contentOf(PLACEHOLDERS, literally(common) as Common, ignoresFields),
      templatePatch: TEMPLATE_PATCH,
    },
  };
}

function contentOf(
  { name, environment, project, destination, paths, ignoreDifferences }: Placement,
  { source, parameters: others, finalizer, autoSync, allowEmpty }: Common,
  ignoresFields: boolean,
): { metadata: JsonObject; spec: JsonObject } {
  const parameters = [...(environment === undefined ? [] : [{ name: 'env', string: environment }]), ...others];
  const syncPolicy = {
    ...(autoSync && { automated: { prune: true, selfHeal: true, ...(allowEmpty && { allowEmpty }) } }),
    ...(ignoresFields && { syncOptions: ['RespectIgnoreDifferences=true'] }),
  };
  return {
    metadata: {
      name,
      ...(paths && { annotations: { [GENERATE_PATHS]: paths } }),
      ...(finalizer && { finalizers: [FINALIZER] }),
    },
    spec: {
      project,
      source: { ...source, plugin: { name: PLUGIN_NAME, ...(parameters.length > 0 && { parameters }) } },
      destination,
      ...(Object.keys(syncPolicy).length > 0 && { syncPolicy }),
      ...(ignoreDifferences.length > 0 && { ignoreDifferences }),
    },
  };
}

/** Turns each string and key into the Go template that prints it. */
function literally(value: Json): Json {
  if (typeof value === 'string') return value.replaceAll('{{', '{{ "{{" }}');
  if (Array.isArray(value)) return value.map(literally);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map((entry) => entry.map(literally))) : value;
}
