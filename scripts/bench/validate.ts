import assert from 'node:assert/strict';
import { linker, openBundle, typeNameOf } from '../../src/schema/bundle.ts';
import type { Schema } from '../../src/schema/schema.ts';
import { findBinary } from '../lib/binaries.ts';
import { IDLE_NODE, type Bench, type Figure, type Files, type Row } from './bench.ts';
import { createNamespace, kubectl } from './cluster.ts';
import { jsonOf, keelson, outputOf, tool, type Command } from './measure.ts';
import { KUBE_VERSION, manifests, OBJECTS_PER_SERVICE, objectsIn } from './workload.ts';

const OBJECTS = 5000;
const LAYOUTS = { 'one.yaml': '5,000 manifests in one file', many: '5,000 manifests in 1,000 files' };

export const VALIDATE_ROWS: Row[] = [
  { name: 'validate-kubeconform', measure: againstKubeconform },
  { name: 'validate-one-file', measure: oneFile },
  { name: 'validate-kubectl', measure: againstKubectl },
];

function manifestFiles(): Files {
  const texts = manifests({ objects: OBJECTS });
  return {
    'one.yaml': texts.join(''),
    ...Object.fromEntries(texts.map((text, index) => [`many/service-${index}.yaml`, text])),
  };
}

function validate(folder: string, path: string): Command {
  return keelson(folder, 'validate', path, '--kube-version', KUBE_VERSION, '-o', 'json');
}

async function checkPasses(command: Command, objects: number): Promise<void> {
  assert.deepEqual(await jsonOf(command), { objects, findings: [], skipped: [] });
}

async function againstKubeconform(bench: Bench): Promise<Figure[]> {
  if (findBinary('kubeconform') === undefined) {
    console.error('kubeconform is not on PATH, so its rows are left out');
    return [];
  }
  const service = manifests({ objects: OBJECTS_PER_SERVICE })[0]!;
  const folder = bench.folder('validate-kubeconform', {
    ...manifestFiles(),
    ...strictSchemas(objectsIn(service).map(({ apiVersion, kind }) => `${apiVersion}/${kind}`)),
    'misspelt.yaml': service.replace('containerPort', 'containerport'),
  });
  const flags = ['-strict', '-summary', '-output', 'json', '-schema-location', 'schemas/{{.ResourceKind}}.json'];
  const kubeconform = (path: string): Command => tool('kubeconform', folder, ...flags, path);
  // Schemas that let everything pass would be quick too.
  for (const command of [validate(folder, 'misspelt.yaml'), kubeconform('misspelt.yaml')]) {
    assert.match(await outputOf({ ...command, exit: 1 }), /containerport/);
  }

  const figures: Figure[] = [];
  for (const [path, what] of Object.entries(LAYOUTS)) {
    const [ours, command] = [validate(folder, path), kubeconform(path)];
    await checkPasses(ours, OBJECTS);
    assert.equal((await jsonOf<{ summary: { valid: number } }>(command)).summary.valid, OBJECTS);
    figures.push(
      await bench.race(`\`validate\`, ${what}`, ours, { name: '`kubeconform -strict`', command, target: 1.5 }),
    );
  }
  return figures;
}

/** keelson's own schemas of these kinds, in the form of kubeconform's standalone strict ones. */
function strictSchemas(types: readonly string[]): Files {
  const bundle = openBundle(KUBE_VERSION);
  const link = linker(bundle);
  return Object.fromEntries(
    types.map((type) => [
      `schemas/${typeNameOf(type).kind.toLowerCase()}.json`,
      JSON.stringify(closed(link(bundle.kinds[type]!.definition))),
    ]),
  );
}

function closed({ type, oneOf, required, properties, additionalProperties, items }: Schema): object {
  const fields = properties && Object.entries(properties).map(([name, field]) => [name, closed(field)] as const);
  const others = typeof additionalProperties === 'object' ? closed(additionalProperties) : fields === undefined;
  return {
    type,
    oneOf,
    required,
    properties: fields && Object.fromEntries(fields),
    additionalProperties: type === 'object' ? others : undefined,
    items: items && closed(items),
  };
}

async function againstKubectl(bench: Bench): Promise<Figure[]> {
  const folder = bench.folder('validate-kubectl', { 'one.yaml': manifests({ objects: OBJECTS }).join('') });
  const server = await bench.server();
  await createNamespace(server, 'shop');
  const ours = validate(folder, 'one.yaml');
  const command = kubectl(server.kubeconfig, folder, 'create', '--dry-run=server', '-f', 'one.yaml', '-o', 'name');
  await checkPasses(ours, OBJECTS);
  assert.equal((await outputOf(command)).trimEnd().split('\n').length, OBJECTS);
  const peer = { name: '`kubectl create --dry-run=server`', command, target: 0.05 };
  return [await bench.race(`\`validate\`, ${LAYOUTS['one.yaml']}`, ours, peer)];
}

async function oneFile(bench: Bench): Promise<Figure[]> {
  const folder = bench.folder('validate-one-file', { 'one.yaml': manifests({ objects: OBJECTS_PER_SERVICE })[0]! });
  const ours = validate(folder, 'one.yaml');
  await checkPasses(ours, OBJECTS_PER_SERVICE);
  return [await bench.race('`validate`, one file of five objects', ours, { ...IDLE_NODE, target: 4 })];
}
