// A chart of Applications with a values file for each cluster. Each Application passes large inline values to one shared chart.
import { writeYaml } from '../../src/yaml/write.ts';
import type { Files } from './bench.ts';
import { chartFiles, KUBE_VERSION, valuesFile } from './workload.ts';

export const CLUSTERS = ['test', 'staging', 'production'];
export const APPS = 50;
/** For each app. */
export const OBJECTS = 10;

const REPOSITORY = 'https://git.example.com/shop/deploy.git';
const SHARED_SETTINGS = 40;
const OWN_SETTINGS = 25;

const APPLICATIONS = `{{- range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ .name }}
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: {{ .name }} }
  syncPolicy:
    automated: {prune: true, selfHeal: true}
  source:
    repoURL: ${REPOSITORY}
    targetRevision: HEAD
    path: chart
    helm:
      values: |
        {{- toYaml (omit $.Values "apps") | nindent 8 }}
        {{- toYaml (omit . "name") | nindent 8 }}
        {{- $.Files.Get (printf "releases/%s/%s.yaml" $.Values.cluster .name) | nindent 8 }}
{{- end }}
`;

const SETTINGS = `apiVersion: v1
kind: Secret
metadata:
  name: settings
stringData:
  region: {{ .Values.region }}
  {{- range concat .Values.sharedSettings .Values.settings }}
  {{ .name }}: {{ .value | quote }}
  {{- end }}
`;

export function repositoryFiles(): Files {
  const instances = CLUSTERS.map((cluster) => [
    cluster,
    { roots: [{ path: 'apps', helm: { valueFiles: [`values-${cluster}.yaml`] } }], kubeVersion: KUBE_VERSION },
  ]);
  return Object.assign(
    {
      'keelson.repo.yaml': writeYaml({ version: 1, repoURLs: [REPOSITORY], instances: Object.fromEntries(instances) }),
      'apps/Chart.yaml': writeYaml({ apiVersion: 'v2', name: 'apps', version: '1.0.0' }),
      'apps/templates/applications.yaml': APPLICATIONS,
      ...chartFiles({ objects: OBJECTS }),
      'chart/templates/settings.yaml': SETTINGS,
    },
    ...CLUSTERS.map((cluster) => clusterValues(cluster, 'north')),
    ...CLUSTERS.flatMap((cluster) => appNames().map((app) => release(cluster, app, '1.0'))),
  ) as Files;
}

/** What a deployment pipeline writes for one app on one cluster. */
export function release(cluster: string, app: string, tag: string): Files {
  return { [`apps/releases/${cluster}/${app}.yaml`]: valuesFile({ objects: OBJECTS, namespace: app, tag }) };
}

/** Every app of the cluster reads `region`. */
export function clusterValues(cluster: string, region: string): Files {
  const settings = (owner: string, length: number): Record<string, string>[] =>
    Array.from({ length }, (_, index) => ({
      name: `${owner}_SETTING_${index}`.toUpperCase().replace('-', '_'),
      value: `https://${owner}-${index}.${cluster}.example.com/api`,
    }));
  const apps = appNames().map((name) => ({ name, settings: settings(name, OWN_SETTINGS) }));
  const values = { cluster, region, sharedSettings: settings('shared', SHARED_SETTINGS), apps };
  return { [`apps/values-${cluster}.yaml`]: writeYaml(values) };
}

function appNames(): string[] {
  return Array.from({ length: APPS }, (_, index) => `app-${index}`);
}
