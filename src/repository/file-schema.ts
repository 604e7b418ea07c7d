import { fields, list, mapOf, text } from '../app/file-format.ts';
import type { Schema } from '../schema/schema.ts';

export const REPOSITORY_FILE = 'keelson.repo.yaml';
export const REPOSITORY_FILE_VERSION = 1;

const flag = (description: string): Schema => ({ type: 'boolean', description });
const map = (description: string): Schema => ({ type: 'object', description });

const helm = fields("As in an Application's source.", {
  valueFiles: list('Relative to the chart, or with a leading / to the repository.', text('A path.')),
  values: { type: 'string', description: 'Values, as YAML text.' },
  valuesObject: map('Values.'),
  parameters: list('As for --set.', map('A name and a value.')),
  fileParameters: list('As for --set-file.', map('A name and a path.')),
  releaseName: text('By default "root".'),
  namespace: text("By default the root's."),
  kubeVersion: text("By default the instance's."),
  apiVersions: list("Beyond the instance's.", text('GROUP/VERSION or GROUP/VERSION/KIND.')),
  ignoreMissingValueFiles: flag('Leave out a value file that does not exist.'),
  skipCrds: flag("Leave out the chart's crds folder."),
  skipTests: flag("Leave out the chart's tests."),
  skipSchemaValidation: flag("Ignore the chart's values.schema.json."),
});

const root = fields("Something that was applied by hand, written as an Application's source.", {
  path: text('A chart, a kustomization, a folder of manifests, or one manifest file.'),
  repoURL: text('By default this repository.'),
  targetRevision: text('By default the revision under review.'),
  chart: text('A chart in the Helm repository at repoURL.'),
  namespace: text('For the objects that name none. By default "argocd".'),
  helm,
  kustomize: map("As in an Application's source."),
  directory: map("As in an Application's source."),
  plugin: map("As in an Application's source. Only keelson's own plugin is run."),
});

const CLUSTER = fields(
  'A cluster that Argo CD knows.',
  {
    name: text('Its name in Argo CD.'),
    server: text('The URL of its API server.'),
    project: text('The project that it is limited to.'),
    labels: mapOf("Its Secret's labels.", { type: 'string' }),
    annotations: mapOf("Its Secret's annotations.", { type: 'string' }),
  },
  ['name'],
);
export const CLUSTERS_SCHEMA = list('Clusters.', CLUSTER);

const instance = fields(
  'One Argo CD.',
  {
    roots: { ...list('What was applied by hand to start it.', root), minItems: 1 },
    clusters: {
      type: ['string', 'array'],
      items: CLUSTER,
      description: "For the clusters generator: a list, or a file of such a list or of Argo CD's cluster Secrets.",
    },
    kubeVersion: text('The Kubernetes version of its clusters, in quotes: "1.34".'),
    apiVersions: list(
      'The APIs that its clusters serve beyond the built-in ones.',
      text('GROUP/VERSION or GROUP/VERSION/KIND.'),
    ),
    context: text('The kubeconfig context, for --cluster.'),
    settings: mapOf('Keys of argocd-cm, where no app renders it.', { type: ['string', 'boolean', 'number'] }),
  },
  ['roots'],
);

export const REPOSITORY_SCHEMA = fields(
  'What a repository deploys. Paths are relative to its top.',
  {
    version: { type: 'integer', enum: [REPOSITORY_FILE_VERSION], description: 'The version of this format.' },
    repoURLs: list('Names for this repository, beyond its git remotes.', text('A URL.')),
    instances: mapOf('One for each Argo CD, by name. Without any, keelson infers them.', instance),
    exclude: list('What is never deployed, and never validated.', text('A glob, such as tests/**.')),
    omit: list('What reports leave out.', text('KIND, FIELD or KIND:FIELD.')),
    dataLossKinds: list('More kinds whose deletion is the risk data-loss.', {
      ...text('KIND.GROUP, such as Ledger.db.example.com.'),
      pattern: '^[A-Za-z][A-Za-z0-9]*(\\.[a-z0-9.-]+)?$',
    }),
    schemas: text('A folder of JSON Schemas for the kinds that have no CRD, and of saved built-in schemas.'),
    mirrors: mapOf('Copies of other git repositories, by URL.', text('A folder in this repository.')),
  },
  ['version'],
);
