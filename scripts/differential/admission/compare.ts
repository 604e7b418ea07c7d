// Puts generated objects, under generated policies, to `keelson validate` and to a real server.
import { validate } from '../../../src/commands/validate.ts';
import { isError } from '../../../src/findings/finding.ts';
import type { KubeObject } from '../../../src/kube/object.ts';
import { writeManifests } from '../../../src/kube/write.ts';
import type { ApiServer } from '../../lib/api-server.ts';
import { seededRandom } from '../random.ts';
import { Choices } from './choices.ts';
import { generateObject, PRIORITY_CLASSES } from './objects.ts';
import { generatePolicies } from './policies.ts';
import { install, serverVerdict, untilInForce, type Verdict } from './server.ts';

export interface Trial {
  policies: KubeObject[];
  object: KubeObject;
  server: Verdict;
  keelson: Verdict;
}

const OBJECTS_PER_NAMESPACE = 5;
const AT_A_TIME = 4;

/** What refuses an object, by the words of the server's message. */
const CAUSES = {
  'Pod Security': /violates PodSecurity/,
  LimitRange: /(usage|ratio) per|must be less than or equal to \w+ limit/,
  ResourceQuota: /(failed|exceeded) quota/,
  ValidatingAdmissionPolicy: /ValidatingAdmissionPolicy/,
  validation: /./,
};

/** The server must not have been used with this seed before. */
export async function compareAdmission(server: ApiServer, seed: number, count: number): Promise<Trial[]> {
  const { gitVersion } = (await server.request('GET', '/version')).body as { gitVersion: string };
  for (const name of PRIORITY_CLASSES)
    await server.request('POST', '/apis/scheduling.k8s.io/v1/priorityclasses', { metadata: { name }, value: 1 });

  const choose = new Choices(seededRandom(seed));
  const scenarios = Array.from({ length: Math.ceil(count / OBJECTS_PER_NAMESPACE) }, (_, index) =>
    generatePolicies(choose, `seed-${seed}-${index}`),
  );
  const cases = Array.from({ length: count }, (_, index) => {
    const policies = scenarios[Math.floor(index / OBJECTS_PER_NAMESPACE)]!;
    return { policies, object: generateObject(choose, policies[0]!.metadata.name!) };
  });
  await mapSeveral(scenarios, (policies) => install(server, policies));
  await untilInForce(server, `sentinel-${seed}`);
  return mapSeveral(cases, async ({ policies, object }) => ({
    policies,
    object,
    server: await serverVerdict(server, object),
    keelson: await keelsonVerdict([...policies, object], gitVersion),
  }));
}

async function keelsonVerdict(objects: KubeObject[], kubeVersion: string): Promise<Verdict> {
  const { findings, skipped } = await validate({
    paths: ['-'],
    stdin: async () => writeManifests(objects),
    kubeVersion,
  });
  const [ofObject, ofPods] = [findings.find(isError), findings.find(({ rule }) => rule === 'pods-refused')];
  if (ofObject) return { refuses: 'object', message: `${ofObject.object}: ${ofObject.message}` };
  return ofPods
    ? { refuses: 'pods', message: ofPods.message }
    : { message: skipped.map(({ reason }) => reason).join('; ') };
}

async function mapSeveral<T, U>(items: readonly T[], work: (item: T) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  const queue = items.entries();
  const drain = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, drain));
  return results;
}

export function describeDisagreements(trials: readonly Trial[]): string[] {
  const describe = ({ refuses, message }: Verdict): string =>
    `${refuses ? `refuses the ${refuses}` : 'accepts'} (${message})`;
  return trials
    .filter(({ server, keelson }) => server.refuses !== keelson.refuses)
    .map(({ object, policies, server, keelson }) =>
      [
        `the server ${describe(server)}`,
        `  keelson ${describe(keelson)}`,
        `  ${JSON.stringify([...policies, object])}`,
      ].join('\n'),
    );
}

/** How often each kind of policy made the server refuse. */
export function refusalsByCause(trials: readonly Trial[]): Record<string, number> {
  const causes = trials.map(
    ({ server }) => Object.entries(CAUSES).find(([, words]) => words.test(server.message ?? ''))?.[0],
  );
  return Object.fromEntries(Object.keys(CAUSES).map((name) => [name, causes.filter((it) => it === name).length]));
}

export function summarize(trials: readonly Trial[]): string {
  const count = (test: (trial: Trial) => unknown): number => trials.filter(test).length;
  const agreed = count(({ server, keelson }) => server.refuses === keelson.refuses);
  const [objects, pods] = ['object', 'pods'].map((what) => count(({ server }) => server.refuses === what));
  const causes = Object.entries(refusalsByCause(trials)).map(([name, times]) => `${name} ${times}`);
  return [
    `${agreed} of ${trials.length} agree, with ${count(({ server, keelson }) => !server.refuses && keelson.refuses)} false alarms.`,
    `The server refused ${objects} objects and the pods or claims of ${pods}: ${causes.join(', ')}`,
  ].join(' ');
}
