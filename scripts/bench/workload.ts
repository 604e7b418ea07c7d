// The workload of alike objects, in four forms: a service of five objects, repeated over values that differ.
import { SourceText } from '../../src/files/source-text.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { readManifests } from '../../src/kube/read.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import type { Files } from './bench.ts';

export const OBJECTS_PER_SERVICE = 5;
export const KUBE_VERSION = '1.34';

export interface Workload {
  objects: number;
  namespace?: string;
  /** Of every image. */
  tag?: string;
}

type Service = Record<'name' | 'namespace' | 'image' | 'level', string> &
  Record<'replicas' | 'port', number> & { probed: boolean };

function services({ objects, namespace = 'shop', tag = '1.0' }: Workload): Service[] {
  return Array.from({ length: objects / OBJECTS_PER_SERVICE }, (_, index) => ({
    name: `service-${index}`,
    namespace,
    image: `registry.example.com/service-${index}:${tag}.${index % 20}`,
    level: index % 3 === 0 ? 'debug' : 'info',
    replicas: 2 + (index % 4),
    port: 8000 + (index % 1000),
    probed: index % 2 === 0,
  }));
}

/** The five objects, in the syntax of whoever supplies the values and the conditional block. */
function serviceText(value: (key: keyof Service) => string, ifProbed: (lines: string) => string): string {
  const name = value('name');
  const head = (apiVersion: string, kind: string): string => `---
apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  name: ${name}
  namespace: ${value('namespace')}
  labels:
    app.kubernetes.io/name: ${name}
    app.kubernetes.io/part-of: shop`;
  const probe = `          readinessProbe:
            httpGet:
              path: /ready
              port: http
`;
  return `${head('v1', 'ServiceAccount')}
${head('v1', 'ConfigMap')}
data:
  LOG_LEVEL: ${value('level')}
  SERVICE_NAME: ${name}
${head('apps/v1', 'Deployment')}
spec:
  replicas: ${value('replicas')}
  selector:
    matchLabels:
      app.kubernetes.io/name: ${name}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ${name}
    spec:
      serviceAccountName: ${name}
      containers:
        - name: main
          image: ${value('image')}
          ports:
            - name: http
              containerPort: ${value('port')}
          envFrom:
            - configMapRef:
                name: ${name}
${ifProbed(probe)}          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
${head('v1', 'Service')}
spec:
  selector:
    app.kubernetes.io/name: ${name}
  ports:
    - name: http
      port: 80
      targetPort: http
${head('policy/v1', 'PodDisruptionBudget')}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: ${name}
`;
}

/** Plain YAML, a text for each service. */
export function manifests(workload: Workload): string[] {
  return services(workload).map((service) =>
    serviceText(
      (key) => String(service[key]),
      (lines) => (service.probed ? lines : ''),
    ),
  );
}

const SCHEMA = `type: object
properties:
  services:
    type: array
    items:
      type: object
      required: [name, namespace, image, level, replicas, port, probed]
      properties:
        name: {type: string}
        namespace: {type: string}
        image: {type: string}
        level: {type: string}
        replicas: {type: integer}
        port: {type: integer}
        probed: {type: boolean}
`;

/** keelson's template, in the folder `template`. */
export function templateFiles(): Files {
  const body = serviceText(
    (key) => `{{this.${key}}}`,
    (lines) => `{{#if this.probed}}\n${lines}{{/if}}\n`,
  );
  return {
    'template/values.schema.yaml': SCHEMA,
    'template/services.yaml.hbs': `{{#each values.services}}\n${body}{{/each}}\n`,
  };
}

export function valuesFile(workload: Workload): string {
  return writeYaml({ services: services(workload) });
}

/** An app file that takes its values from the `values.yaml` beside it. */
export function appFile(template: string): string {
  const components = { main: { template, values: { $yaml: 'values.yaml' } } };
  return writeYaml({ version: 1, kubeVersion: KUBE_VERSION, components });
}

export function appFiles(workload: Workload): Files {
  return { ...templateFiles(), 'keelson.yaml': appFile('./template'), 'values.yaml': valuesFile(workload) };
}

export const CHART_FILE = { 'chart/Chart.yaml': writeYaml({ apiVersion: 'v2', name: 'shop', version: '1.0.0' }) };

/** Helm's chart, in the folder `chart`. It has no schema, so Helm checks nothing. */
export function chartFiles(workload: Workload): Files {
  const body = serviceText(
    (key) => `{{ .${key} }}`,
    (lines) => `{{- if .probed }}\n${lines}{{- end }}\n`,
  );
  return {
    ...CHART_FILE,
    'chart/values.yaml': valuesFile(workload),
    'chart/templates/services.yaml': `{{- range .Values.services }}\n${body}{{- end }}\n`,
  };
}

/** Kustomize has no loops, so it gets the finished objects and only sets their namespace. */
export function kustomizeFiles(workload: Workload): Files {
  return {
    'kustomize/kustomization.yaml': writeYaml({ namespace: workload.namespace ?? 'shop', resources: ['all.yaml'] }),
    'kustomize/all.yaml': manifests({ ...workload, namespace: 'unset' }).join(''),
  };
}

export function objectsIn(yaml: string): KubeObject[] {
  const { manifests: read, findings } = readManifests(new SourceText('output', yaml));
  if (findings[0]) throw new Error(`line ${findings[0].line} of the output: ${findings[0].message}`);
  return read.map(({ value }) => value);
}
