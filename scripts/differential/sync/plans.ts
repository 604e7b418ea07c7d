// Invents histories for the corpus's objects: a first manifest, perhaps someone else's edit, and a second manifest.
import type { KubeObject } from '../../../src/kube/object.ts';
import { formatPath, toPointer, valueAt } from '../../../src/util/field-path.ts';
import { clone, isObject, mapsIn, type Json } from '../../../src/util/json.ts';
import type { ApiServer } from '../../lib/api-server.ts';
import type { Corpus, Sample } from '../corpus.ts';
import { mutants, type Mutant } from '../mutate.ts';
import { seededRandom } from '../random.ts';
import { serverRefusal } from '../verdicts.ts';
import type { Patch, Plan } from './play.ts';

/** These change how the server treats every other request, or have a name that cannot vary. */
const UNPLAYABLE = new Set([
  'APIService',
  'CustomResourceDefinition',
  'FlowSchema',
  'MutatingWebhookConfiguration',
  'ValidatingAdmissionPolicyBinding',
  'ValidatingWebhookConfiguration',
]);

const HISTORIES = ['edited', 'edited', 'reverted', 'edited twice', 'drifted', 'adopted', 'switched'] as const;
const ATTEMPTS = 200;

/** `count` plans that depend only on the corpus, the seed and which manifests the server would create. */
export async function inventPlans(server: ApiServer, corpus: Corpus, seed: number, count: number): Promise<Plan[]> {
  const random = seededRandom(seed);
  const sources = corpus.samples
    .filter(({ file, object }) => file !== 'dry-run-only.yaml' && !UNPLAYABLE.has(object.kind))
    .map(withoutNodePorts)
    .map((sample) => ({ sample, stream: mutants([sample], random.below(2 ** 31)) }));
  const plans: Plan[] = [];
  while (plans.length < count) {
    const { sample, stream } = random.pick(sources)!;
    const history = random.pick(HISTORIES)!;
    const serverSide = history === 'switched' || random.below(2) === 0;
    const edit = await nextValid(server, stream);
    const other = history === 'edited twice' || history === 'drifted' ? await nextValid(server, stream) : undefined;
    const [start, end] = history === 'reverted' ? [edit.object, sample.object] : [sample.object, edit.object];
    const edits = [other, edit].flatMap((it) => (it ? describe(it) : []));
    plans.push({
      title: `${sample.object.kind} ${sample.object.metadata.name ?? ''} ${history}: ${edits.join(', then ')}`,
      first: history === 'edited twice' ? other!.object : start,
      firstBy: history === 'adopted' ? 'create' : serverSide && history !== 'switched' ? 'server' : 'client',
      drift: history === 'drifted' ? patchFor(other!) : undefined,
      second: end,
      secondBy: serverSide ? 'server' : 'client',
    });
  }
  return plans;
}

/** Whether a manifest is valid by itself is the question of the other differential test. */
async function nextValid(server: ApiServer, stream: Generator<Mutant, never>): Promise<Mutant> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const mutant = stream.next().value;
    if (isPlayable(mutant) && !(await serverRefusal(server, mutant.object, mutant.sample.kind))) return mutant;
  }
  throw new Error(`the server refused ${ATTEMPTS} mutants of one sample in a row`);
}

function isPlayable({ object, path }: Mutant): boolean {
  const isServersOwn = path[0] === 'metadata' && !['labels', 'annotations', 'finalizers'].includes(String(path[1]));
  // An ExternalName may lead off this machine, and a default priority would reach every later Pod.
  return !isServersOwn && valueAt(object, ['spec', 'type']) !== 'ExternalName' && object.globalDefault !== true;
}

/** Many copies of one Service exist at once, so the server must choose their ports. */
function withoutNodePorts(sample: Sample): Sample {
  const object: KubeObject = clone(sample.object);
  if (object.kind !== 'Service' || !isObject(object.spec)) return sample;
  delete object.spec.healthCheckNodePort;
  for (const port of mapsIn(object.spec.ports)) delete port.nodePort;
  return { ...sample, object };
}

function patchFor({ mutation, object, path }: Mutant): Patch {
  const op = mutation === 'remove' ? 'remove' : typeof path.at(-1) === 'number' ? 'replace' : 'add';
  const body: Json = [{ op, path: toPointer(path), value: valueAt(object, path) ?? null }];
  return { type: 'json', body };
}

function describe({ mutation, object, path }: Mutant): string {
  return `${formatPath(path)} ${mutation === 'remove' ? 'removed' : `= ${JSON.stringify(valueAt(object, path))}`}`;
}
