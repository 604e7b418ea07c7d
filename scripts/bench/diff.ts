import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Change } from '../../src/diff/change.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import type { Bench, Figure, Row } from './bench.ts';
import { applyAll, createNamespace, kubectl, MANAGER, megabytesRead } from './cluster.ts';
import { jsonOf, keelson, outputOf, type Command } from './measure.ts';
import { appFiles, manifests, OBJECTS_PER_SERVICE, objectsIn } from './workload.ts';

export const DIFF_ROWS: Row[] = [
  { name: 'diff-kubectl', measure: againstKubectl },
  { name: 'diff-crowded', measure: inCrowdedNamespace },
  { name: 'scale-diff', measure: manyObjects },
];

/** Syncs an app, gives its images a new tag, and checks that keelson reports its Deployments and nothing else. */
async function changedApp(bench: Bench, namespace: string, objects: number): Promise<Command> {
  const server = await bench.server();
  await createNamespace(server, namespace);
  await applyAll(server, objectsIn(manifests({ objects, namespace }).join('')));
  const next = { objects, namespace, tag: '1.1' };
  const command = diff(
    server.kubeconfig,
    bench.folder(namespace, { ...appFiles(next), 'next.yaml': manifests(next).join('') }),
  );
  const { changes } = await jsonOf<{ changes: Change[] }>(command);
  const changed = changes.filter(({ action }) => action !== 'unchanged');
  assert.equal(changes.length, objects);
  assert.deepEqual(
    changed.map(({ action, kind, name }) => `${action} ${kind}.${namespace}.${name}`).sort(),
    deployments(namespace, objects).map((it) => `update ${it}`),
  );
  return command;
}

function deployments(namespace: string, objects: number): string[] {
  return objectsIn(manifests({ objects }).join(''))
    .filter(({ kind }) => kind === 'Deployment')
    .map(({ metadata }) => `Deployment.${namespace}.${metadata.name}`)
    .sort();
}

function diff(kubeconfig: string, folder: string): Command {
  return { ...keelson(folder, 'diff', '--server-side', '--kubeconfig', kubeconfig, '-o', 'json'), exit: 1 };
}

async function againstKubectl(bench: Bench): Promise<Figure[]> {
  const ours = await changedApp(bench, 'diff-kubectl', 200);
  const args = ['diff', '--server-side', '--field-manager', MANAGER, '-f', 'next.yaml'];
  const command = { ...kubectl((await bench.server()).kubeconfig, ours.cwd, ...args), exit: 1 };
  const changed = Array.from((await outputOf(command)).matchAll(/^diff .*\bv1\.(\S+)$/gm), (match) => match[1]!);
  assert.deepEqual(changed.sort(), deployments('diff-kubectl', 200));
  return [
    await bench.race('`diff`, 200 objects', ours, { name: '`kubectl diff --server-side`', command, target: 0.4 }),
  ];
}

async function manyObjects(bench: Bench): Promise<Figure[]> {
  const [whole, tenth] = [await changedApp(bench, 'diff-2000', 2000), await changedApp(bench, 'diff-200', 200)];
  return bench.scaling('`diff`, 2,000 objects', whole, tenth);
}

async function inCrowdedNamespace(bench: Bench): Promise<Figure[]> {
  const namespace = 'diff-crowded';
  const server = await bench.server();
  const { cwd } = await changedApp(bench, namespace, OBJECTS_PER_SERVICE);
  await applyAll(
    server,
    Array.from({ length: 10_000 }, (_, index) => bystander(namespace, `other-${index}`)),
  );
  const relayed = join(cwd, 'kubeconfig');
  const read = (command: Command): Promise<number> => megabytesRead(server, relayed, () => outputOf(command));
  return [
    {
      work: '`diff`, five objects in a namespace of 10,000: bytes read',
      amount: await read(diff(relayed, cwd)),
      against: '`kubectl get configmaps -o json`',
      reference: await read(kubectl(relayed, cwd, 'get', 'configmaps', '--namespace', namespace, '-o', 'json')),
      unit: 'MB',
    },
  ];
}

/** Someone else's ConfigMap of 4 kB, of random bytes so that it does not compress. */
function bystander(namespace: string, name: string): KubeObject {
  const data = createHash('shake128', { outputLength: 3000 }).update(name).digest('base64');
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data: { data } };
}
