// The workload of unlike objects: apps of varied kinds, shapes and sizes, as a cluster's charts give, made from a seed.
// Every object has template text of its own, so nothing that is worked out for one can be used for the next.
import type { Json, JsonObject } from '../../src/util/json.ts';
import { writeYaml, writeYamlStream } from '../../src/yaml/write.ts';
import { seededRandom, type Random } from '../differential/random.ts';
import { pick, several } from '../fuzz/text.ts';
import type { Files } from './bench.ts';
import { appFile, CHART_FILE } from './workload.ts';

const SEED = 1;
const WORDS = 'api auth cache data export gateway index log metrics queue report search store sync web'.split(' ');

/** In an app's text, `VALUE_name` stands for its value `name`. */
const PLACEHOLDER = /VALUE_([a-z]+)/g;
const NAME = 'VALUE_name';
const SELECTOR = { 'app.kubernetes.io/name': NAME };

const SCHEMA = `additionalProperties:
  type: object
  required: [name, image, replicas, port]
  properties:
    name: {type: string, maxLength: 63}
    image: {type: string}
    replicas: {type: integer, minimum: 1}
    port: {type: integer, minimum: 1, maximum: 65535}
`;

/** The same objects as keelson's app, as Helm's chart in `chart`, and as plain YAML in `manifests.yaml`. */
export function unlikeFiles(objects: number): Files {
  const random = seededRandom(SEED);
  const files: Record<string, string> = {};
  const values: Record<string, Record<string, string | number>> = {};
  let plain = '';
  for (let index = 0, left = objects; left > 0; index++) {
    const id = `app${index}`;
    const app = new AppGenerator(random).objects().slice(0, left);
    const text = `---\n${writeYamlStream(app)}`;
    const own = (values[id] = {
      name: `${pick(random, WORDS)}-${index}`,
      image: `registry.example.com/${pick(random, WORDS)}:1.${random.below(40)}.${random.below(9)}`,
      replicas: 1 + random.below(5),
      port: 1024 + random.below(9000),
    });
    files[`template/${id}.yaml.hbs`] = text.replace(PLACEHOLDER, `{{values.${id}.$1}}`);
    files[`chart/templates/${id}.yaml`] = text.replace(PLACEHOLDER, `{{ .Values.${id}.$1 }}`);
    plain += text.replace(PLACEHOLDER, (_, key: keyof typeof own) => String(own[key]));
    left -= app.length;
  }
  return {
    ...files,
    ...CHART_FILE,
    'chart/values.yaml': writeYaml(values),
    'keelson.yaml': appFile('./template'),
    'values.yaml': writeYaml(values),
    'template/values.schema.yaml': SCHEMA,
    'manifests.yaml': plain,
  };
}

class AppGenerator {
  readonly #random: Random;

  constructor(random: Random) {
    this.#random = random;
  }

  /** One workload, and some of the objects that go with one. */
  objects(): JsonObject[] {
    const base64 = (): string => Buffer.from(`password-${this.#random.below(1e9)}`).toString('base64');
    return [
      this.#workload(),
      ...this.#some([
        [80, this.#object('v1', 'ServiceAccount', this.#maybe(40, { automountServiceAccountToken: false }))],
        [80, this.#object('v1', 'ConfigMap', { data: this.#map(8, () => this.#configFile()) })],
        [40, this.#object('v1', 'Secret', { type: 'Opaque', data: this.#map(4, base64) })],
        [80, this.#service()],
        [30, this.#ingress()],
        [25, this.#networkPolicy()],
        [20, this.#autoscaler()],
        [30, this.#object('policy/v1', 'PodDisruptionBudget', { spec: { maxUnavailable: 1, ...this.#selector() } })],
        [15, this.#object('v1', 'PersistentVolumeClaim', { spec: this.#claim() })],
      ]),
      ...(this.#chance(50) ? this.#rbac(this.#pick(['Role', 'ClusterRole'])) : []),
    ];
  }

  #object(apiVersion: string, kind: string, body: JsonObject): JsonObject {
    const metadata = {
      name: NAME,
      ...(!kind.startsWith('Cluster') && { namespace: 'shop' }),
      labels: { ...SELECTOR, ...this.#map(5, () => this.#word(), 'example.com/') },
      ...this.#maybe(35, { annotations: this.#map(3, () => this.#sentence(), 'example.com/') }),
    };
    return { apiVersion, kind, metadata, ...body };
  }

  #workload(): JsonObject {
    const kind = this.#pick(['Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob']);
    const isBatch = kind.endsWith('Job');
    const pod = { ...this.#pod(), ...(isBatch && { restartPolicy: 'OnFailure' }) };
    const template = { metadata: { labels: SELECTOR }, spec: pod };
    if (isBatch) {
      const job = { spec: { backoffLimit: this.#random.below(6), template } };
      const schedule = `${this.#random.below(60)} * * * *`;
      return this.#object('batch/v1', kind, kind === 'Job' ? job : { spec: { schedule, jobTemplate: job } });
    }
    const claims = [{ metadata: { name: 'state' }, spec: this.#claim() }];
    const spec = {
      ...this.#selector(),
      template,
      ...(kind !== 'DaemonSet' && { replicas: 'VALUE_replicas' }),
      ...(kind === 'StatefulSet' && { serviceName: NAME, volumeClaimTemplates: claims }),
    };
    return this.#object('apps/v1', kind, { spec });
  }

  #pod(): JsonObject {
    const sources: JsonObject[] = [{ emptyDir: {} }, { configMap: { name: NAME } }, { secret: { secretName: NAME } }];
    const volumes = this.#names(4);
    const term = { labelSelector: { matchLabels: SELECTOR }, topologyKey: 'kubernetes.io/hostname' };
    const spread = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] };
    return {
      containers: this.#names(3).map((name, index) => ({
        ...this.#container(name, volumes),
        ...(index === 0 && this.#serving()),
      })),
      volumes: volumes.map((name) => ({ name, ...this.#pick(sources) })),
      ...this.#maybe(25, { initContainers: [this.#container('init', volumes)] }),
      ...this.#maybe(70, { serviceAccountName: NAME }),
      ...this.#maybe(50, { securityContext: { runAsNonRoot: true, fsGroup: 1000 + this.#random.below(99) } }),
      ...this.#maybe(30, { affinity: { podAntiAffinity: spread } }),
      ...this.#maybe(30, { nodeSelector: { 'kubernetes.io/os': 'linux' } }),
      ...this.#maybe(25, { tolerations: this.#names(3).map((key) => ({ key, operator: 'Exists' })) }),
    };
  }

  #container(name: string, volumes: readonly string[]): JsonObject {
    const variable = (key: string): JsonObject => ({
      name: key.toUpperCase().replace('-', '_'),
      ...this.#pick<JsonObject>([
        { value: this.#word() },
        { value: String(this.#random.below(5000)) },
        { valueFrom: { secretKeyRef: { name: `${NAME}-external`, key } } },
        { valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      ]),
    });
    const requests = { cpu: `${10 + this.#random.below(490)}m`, memory: `${16 + this.#random.below(496)}Mi` };
    return {
      name,
      image: 'VALUE_image',
      ...this.#maybe(60, { args: this.#names(8).map((flag) => `--${flag}=${this.#word()}`) }),
      ...this.#maybe(70, { env: this.#names(12).map(variable) }),
      ...this.#maybe(70, { resources: { requests, ...this.#maybe(50, { limits: { memory: '1Gi' } }) } }),
      ...this.#maybe(60, { volumeMounts: volumes.map((volume) => ({ name: volume, mountPath: `/var/${volume}` })) }),
      ...this.#maybe(50, { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } }),
    };
  }

  #serving(): JsonObject {
    const probe = (): JsonObject => ({
      ...this.#pick<JsonObject>([
        { httpGet: { path: `/${this.#word()}`, port: 'http' } },
        { tcpSocket: { port: 'http' } },
      ]),
      periodSeconds: 5 + this.#random.below(25),
    });
    return {
      ports: [{ name: 'http', containerPort: 'VALUE_port' }],
      ...this.#maybe(60, { readinessProbe: probe() }),
      ...this.#maybe(50, { livenessProbe: probe() }),
    };
  }

  #service(): JsonObject {
    const ports = this.#names(3).map((name, index) => ({ name, port: 80 + index, targetPort: 'http' }));
    return this.#object('v1', 'Service', {
      spec: { selector: SELECTOR, ports, ...this.#maybe(20, { clusterIP: 'None' }) },
    });
  }

  #ingress(): JsonObject {
    const backend = { service: { name: NAME, port: { number: 80 } } };
    const paths = this.#names(4).map((name) => ({ path: `/${name}`, pathType: 'Prefix', backend }));
    const host = `${NAME}.example.com`;
    return this.#object('networking.k8s.io/v1', 'Ingress', {
      spec: { rules: [{ host, http: { paths } }], ...this.#maybe(60, { tls: [{ hosts: [host], secretName: NAME }] }) },
    });
  }

  #networkPolicy(): JsonObject {
    const from = this.#names(3).map((app) => ({ podSelector: { matchLabels: { app } } }));
    return this.#object('networking.k8s.io/v1', 'NetworkPolicy', {
      spec: { podSelector: { matchLabels: SELECTOR }, ingress: [{ from, ports: [{ port: 'VALUE_port' }] }] },
    });
  }

  #autoscaler(): JsonObject {
    const target = { type: 'Utilization', averageUtilization: 50 + this.#random.below(40) };
    return this.#object('autoscaling/v2', 'HorizontalPodAutoscaler', {
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: NAME },
        minReplicas: 'VALUE_replicas',
        maxReplicas: 10,
        metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }],
      },
    });
  }

  #rbac(kind: string): JsonObject[] {
    const apiGroup = 'rbac.authorization.k8s.io';
    const rules = several(this.#random, 10, () => ({
      apiGroups: [`${this.#word()}.example.com`],
      resources: this.#names(4),
      verbs: ['get', 'list', 'watch', 'create', 'patch'].slice(0, 1 + this.#random.below(5)),
    }));
    return [
      this.#object(`${apiGroup}/v1`, kind, { rules }),
      this.#object(`${apiGroup}/v1`, `${kind}Binding`, {
        roleRef: { apiGroup, kind, name: NAME },
        subjects: [{ kind: 'ServiceAccount', name: NAME, namespace: 'shop' }],
      }),
    ];
  }

  #selector(): JsonObject {
    return { selector: { matchLabels: SELECTOR } };
  }

  #claim(): JsonObject {
    return { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: `${1 + this.#random.below(99)}Gi` } } };
  }

  /** Mostly one word, and now and then many lines. */
  #configFile(): string {
    if (this.#chance(75)) return this.#word();
    return several(this.#random, 60, () => `${this.#word()} = ${this.#sentence()}\n`).join('');
  }

  #map(most: number, value: () => Json, prefix = ''): JsonObject {
    return Object.fromEntries(this.#names(most).map((name) => [prefix + name, value()]));
  }

  /** From one to `most`, no two the same. */
  #names(most: number): string[] {
    return several(this.#random, most, () => this.#word()).map((word, index) => `${word}-${index}`);
  }

  #sentence(): string {
    return several(this.#random, 8, () => this.#word()).join(' ');
  }

  #word(): string {
    return this.#pick(WORDS);
  }

  #pick<T>(items: readonly T[]): T {
    return pick(this.#random, items);
  }

  #some(candidates: readonly [percent: number, object: JsonObject][]): JsonObject[] {
    return candidates.filter(([percent]) => this.#chance(percent)).map(([, object]) => object);
  }

  #maybe(percent: number, fields: JsonObject): JsonObject {
    return this.#chance(percent) ? fields : {};
  }

  #chance(percent: number): boolean {
    return this.#random.below(100) < percent;
  }
}
