import assert from 'node:assert/strict';
import { packagePath } from '../../src/files/package.ts';
import { identityOf } from '../../src/kube/object.ts';
import { isEqual, type JsonObject } from '../../src/util/json.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { count, IDLE_NODE, type Bench, type Figure, type Row } from './bench.ts';
import { keelson, outputOf, peakMemory, tool, type Command } from './measure.ts';
import { unlikeFiles } from './unlike.ts';
import { appFile, appFiles, chartFiles, kustomizeFiles, manifests, objectsIn } from './workload.ts';

const MEMORY_LIMIT_MB = 300;

export const RENDER_ROWS: Row[] = [
  againstHelm(10, 1.3, 2),
  againstHelm(1000, 0.9, 1.5),
  againstHelm(10_000, 0.5, 0.9),
  unlikeAgainstHelm(1000),
  againstKustomize(10),
  againstKustomize(1000),
  { name: 'render-built-ins', measure: builtIns },
  { name: 'render-memory', measure: memory },
  { name: 'scale-objects', measure: manyObjects },
  largeValue('map', 'a map of 10,000 keys', (names) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    data: Object.fromEntries(names.map((name) => [name, `value of ${name}`])),
  })),
  largeValue('list', 'a list of 10,000 items', (names) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    spec: { containers: [{ name: 'main', image: 'main:1', env: names.map((name) => ({ name, value: 'set' })) }] },
  })),
];

/** Each command must print the workload's objects, in whatever order. */
async function checkOutputs(yaml: string, commands: readonly Command[]): Promise<void> {
  const expected = objectsIn(yaml);
  for (const command of commands) {
    const printed = objectsIn(await outputOf(command));
    const byIdentity = new Map(printed.map((object) => [identityOf(object), object]));
    const agrees =
      printed.length === expected.length && expected.every((it) => isEqual(it, byIdentity.get(identityOf(it))));
    assert.ok(agrees, `${command.program} ${command.args.join(' ')} printed other objects than the workload's`);
  }
}

function againstHelm(objects: number, unvalidated: number, validated: number): Row {
  const name = `render-helm-${objects}`;
  const measure = (bench: Bench): Promise<Figure[]> => {
    const files = { ...appFiles({ objects }), ...chartFiles({ objects }) };
    const what = `${count(objects)} alike objects`;
    return raceHelm(bench, bench.folder(name, files), what, alike(objects), [unvalidated, validated]);
  };
  return { name, measure };
}

function unlikeAgainstHelm(objects: number): Row {
  const name = `render-unlike-${objects}`;
  const measure = (bench: Bench): Promise<Figure[]> => {
    const files = unlikeFiles(objects);
    return raceHelm(bench, bench.folder(name, files), `${count(objects)} unlike objects`, files['manifests.yaml']!, []);
  };
  return { name, measure };
}

/** `targets` are those without and with validation. */
async function raceHelm(
  bench: Bench,
  folder: string,
  what: string,
  expected: string,
  targets: number[],
): Promise<Figure[]> {
  const [unvalidated, validated] = [keelson(folder, 'render', '--no-validate'), keelson(folder, 'render')];
  const helm = { name: '`helm template`', command: tool('helm', folder, 'template', 'shop', 'chart') };
  await checkOutputs(expected, [unvalidated, validated, helm.command]);
  return [
    await bench.race(`\`render --no-validate\`, ${what}`, unvalidated, { ...helm, target: targets[0] }),
    await bench.race(`\`render\`, ${what}`, validated, { ...helm, target: targets[1] }),
  ];
}

function alike(objects: number): string {
  return manifests({ objects }).join('');
}

function againstKustomize(objects: number): Row {
  const name = `render-kustomize-${objects}`;
  const measure = async (bench: Bench): Promise<Figure[]> => {
    const folder = bench.folder(name, { ...appFiles({ objects }), ...kustomizeFiles({ objects }) });
    const [ours, command] = [keelson(folder, 'render'), tool('kustomize', folder, 'build', 'kustomize')];
    await checkOutputs(alike(objects), [ours, command]);
    return [await bench.race(`\`render\`, ${count(objects)} objects`, ours, { name: '`kustomize build`', command })];
  };
  return { name, measure };
}

async function builtIns(bench: Bench): Promise<Figure[]> {
  const ours = keelson(packagePath('fixtures/platform'), 'render');
  const objects = objectsIn(await outputOf(ours)).length;
  return [await bench.race(`\`render\`, the five built-in templates, ${objects} objects`, ours, IDLE_NODE)];
}

async function checkedRender(bench: Bench, objects: number): Promise<Command> {
  const command = keelson(bench.folder(`render-${objects}`, appFiles({ objects })), 'render');
  await checkOutputs(alike(objects), [command]);
  return command;
}

async function memory(bench: Bench): Promise<Figure[]> {
  const amount = await peakMemory(await checkedRender(bench, 10_000));
  const work = '`render`, 10,000 objects: peak memory';
  return [{ work, amount, against: 'the limit', reference: MEMORY_LIMIT_MB, unit: 'MB', target: 1 }];
}

async function manyObjects(bench: Bench): Promise<Figure[]> {
  return bench.scaling(
    '`render`, 50,000 objects',
    await checkedRender(bench, 50_000),
    await checkedRender(bench, 5000),
  );
}

/** One object that is large in one place, and reaches the template as a value. */
function largeValue(shape: string, what: string, make: (names: string[]) => JsonObject): Row {
  const prepare = async (bench: Bench, size: number): Promise<Command> => {
    const names = Array.from({ length: size }, (_, index) => `NAME_${index}`);
    const object = { ...make(names), metadata: { name: 'large', namespace: 'shop' } };
    const folder = bench.folder(`scale-${shape}-${size}`, {
      'keelson.yaml': appFile('./template'),
      'values.yaml': writeYaml({ object }),
      'template/values.schema.yaml': 'properties: {object: {type: object}}\n',
      'template/object.yaml.hbs': '<<: {{values.object}}\n',
    });
    const command = keelson(folder, 'render');
    assert.deepEqual(objectsIn(await outputOf(command)), [object]);
    return command;
  };
  return {
    name: `scale-${shape}`,
    measure: async (bench) =>
      bench.scaling(`\`render\`, ${what}`, await prepare(bench, 10_000), await prepare(bench, 1000)),
  };
}
