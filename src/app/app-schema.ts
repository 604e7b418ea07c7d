import type { Schema } from '../schema/schema.ts';
import { fields, list, mapOf, text } from './file-format.ts';

export const APP_FILE_VERSION = 1;

const published = {
  git: text("A git repository's URL."),
  ref: text('With git: a tag, a branch or a commit.'),
  oci: text('An artifact in an OCI registry: REGISTRY/NAME:TAG.'),
  path: text('With git or oci: the folder in it, if there are several.'),
};

const inChartRepository = {
  repo: text("A chart repository's URL, or oci://REGISTRY/PATH."),
  name: text("With repo: the chart's name."),
  version: text('With repo: one exact version.'),
};

/** A name or a path, or else the address of something that `keelson vendor` copies in. */
const textOr = (description: string, address: Record<string, Schema>): Schema => ({
  ...fields(description, address),
  type: ['string', 'object'],
  minLength: 1,
});

const helm = fields('A chart, rendered by your own helm.', {
  chart: textOr('A folder or a .tgz in the repository, or where a chart is published.', {
    ...published,
    ...inChartRepository,
  }),
  releaseName: text("By default the component's name."),
  skipCrds: { type: 'boolean', description: "Leave out the chart's crds folder." },
  skipSchemaValidation: { type: 'boolean', description: "Ignore the chart's values.schema.json." },
});

const target = fields(
  'The objects to patch: those that meet all of these.',
  {
    kind: text('Their kind.'),
    name: text('The exact name.'),
    namespace: text('The exact namespace.'),
    group: { type: 'string', description: 'The API group; "" for the core group.' },
    apiVersion: text('The API group and version.'),
    labelSelector: text('As for kubectl -l: app=web,tier in (a,b).'),
  },
  ['kind'],
);

const patch = fields(
  "A change to some of the component's objects.",
  { target, patch: { type: ['object', 'array'], description: 'A map is a strategic merge, and a list is RFC 6902.' } },
  ['target', 'patch'],
);

const component = fields('One part of the app. It has exactly one source.', {
  enabled: { type: 'boolean', description: 'False leaves the component out.' },
  template: textOr(
    'A built-in template such as route@1, a folder such as ./templates/web, or where one is published.',
    published,
  ),
  manifests: { ...list('Plain YAML or JSON files and folders.', text('A path.')), minItems: 1 },
  helm,
  kustomize: text('A folder with a kustomization, built by your own kustomize.'),
  values: { type: 'object', description: "The template's or the chart's values." },
  patches: list('Applied in order to what the source gives.', patch),
});

const allowance = fields(
  "Permits one object's one move, although it carries a blocking risk.",
  {
    risk: { type: 'string', enum: ['downgrade', 'version-skew', 'data-loss', 'pods-refused'] },
    object: text('KIND/NAME, or KIND/NAMESPACE/NAME.'),
    to: text('Where the move ends, as diff prints it. A deletion has none.'),
  },
  ['risk', 'object'],
);

const settings: Record<string, Schema> = {
  name: text("The app's name; by default its folder's."),
  namespace: text('For namespaced objects that name none.'),
  kubeVersion: text('The Kubernetes version of the cluster, in quotes: "1.34".'),
  apiVersions: list(
    'The APIs that the cluster serves beyond the built-in ones.',
    text('GROUP/VERSION or GROUP/VERSION/KIND.'),
  ),
  clusterFacts: {
    type: 'string',
    enum: ['argocd'],
    description: "Take the version, APIs and namespace from Argo CD's variables.",
  },
  crds: list('Files and folders of CRDs, used as schemas and not rendered.', text('A path.')),
  rules: mapOf('Lowers rules, by id.', { type: 'string', enum: ['warning', 'off'] }),
  components: mapOf('The parts of the app, by name.', component),
  context: text('The kubeconfig context for lock, diff and status.'),
  argocd: fields('How Argo CD knows the app.', {
    project: text('The Argo CD project.'),
    destination: fields('The cluster, by name or by server.', {
      name: text("The cluster's name in Argo CD."),
      server: text("The API server's URL."),
    }),
  }),
  allow: list('Blocking risks that are accepted.', allowance),
  allowEmpty: {
    type: 'boolean',
    description: 'Let the Argo CD plugin print no objects, so that everything is pruned.',
  },
};

/** An environment once its references are resolved and its nulls are gone. */
export const ENVIRONMENT_SCHEMA = fields('One cluster. It is merged over the app.', {
  extends: text('The environment that this one is merged over.'),
  ...settings,
});

/** The app file once its references are resolved. schemas/keelson.schema.json is generated from it. */
export const APP_SCHEMA = fields(
  'A keelson app.',
  {
    version: { type: 'integer', enum: [APP_FILE_VERSION], description: 'The version of this file format.' },
    ...settings,
    environments: mapOf('The clusters that the app runs in, by name.', ENVIRONMENT_SCHEMA),
  },
  ['version'],
);
