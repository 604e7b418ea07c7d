import { valueAt } from '../../manifest/field-path.ts';
import type { Problem } from '../../manifest/finding.ts';
import { groupBy } from '../../manifest/group.ts';
import { isEqual, type JsonObject } from '../../manifest/json.ts';
import type { KubeObject } from '../../manifest/object.ts';
import { PARTIAL } from '../../sync/ownership.ts';
import { errorsIn, type ValidateOptions } from '../../validate/validate.ts';
import type { Prediction } from '../predict.ts';
import type { Circumstances } from './transition.ts';

type Options = Pick<ValidateOptions, 'catalog' | 'levels' | 'screen'>;

/** What is wrong with a partial object that has to stand by itself. */
export function errorsAsWhole(desired: KubeObject, options: Options): Promise<Problem[]> {
  return errorsIn(whole(desired), options);
}

/** The rules that an object breaks only at fields that it leaves out. */
export async function rulesBrokenByOmission(desired: KubeObject, options: Options): Promise<string[]> {
  const byRule = groupBy(await errorsAsWhole(desired, options), ({ rule }) => rule);
  const isOmitted = ({ path }: Problem): boolean => valueAt(desired, path) === undefined;
  return [...byRule].flatMap(([rule, errors]) => (errors.every(isOmitted) ? rule : []));
}

/** What is wrong with the result of an update, less what the server puts up with because it was so before. */
export async function errorsOnUpdate(
  prediction: Prediction,
  { live, minor }: Circumstances,
  options: Options,
): Promise<Problem[]> {
  const isCustom = options.catalog.find(live.apiVersion, live.kind)?.custom ?? false;
  // CEL rules may read the status, which a sync leaves alone.
  const status: JsonObject = isCustom && live.status !== undefined ? { status: live.status } : {};
  const [before, after] = [whole({ ...prediction.before, ...status }), whole({ ...prediction.after, ...status })];
  const errors = (await errorsIn(after, options, before)).filter(({ path }) => path[0] !== 'status');
  if (errors.length === 0) return [];
  const old = new Set((await errorsIn(before, options)).map(signatureOf));
  return errors.filter((error) => !old.has(signatureOf(error)) || (isCustom && !isRatcheted(error, prediction, minor)));
}

/** The same fault in an item that has moved is still the same fault. */
function signatureOf({ rule, path, message }: Problem): string {
  return JSON.stringify([rule, message, path.filter((step) => typeof step === 'string')]);
}

/** Since Kubernetes 1.30, a value of a custom resource may stay wrong for as long as it stays as it is. */
function isRatcheted({ rule, path }: Problem, { before, after }: Prediction, minor: number): boolean {
  if (path[0] === 'metadata' || rule === 'duplicate-item') return true;
  const judged = rule === 'required' ? path.slice(0, -1) : path;
  return minor >= 30 && rule !== 'cel' && isEqual(valueAt(before, judged), valueAt(after, judged));
}

function whole(object: KubeObject): KubeObject {
  if (object.metadata.annotations?.[PARTIAL] === undefined) return object;
  const { [PARTIAL]: _partial, ...annotations } = object.metadata.annotations;
  return { ...object, metadata: { ...object.metadata, annotations } };
}
