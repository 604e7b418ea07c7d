// Checks what a case expects of its objects.
import type { Finding } from '../findings/finding.ts';
import { describeObject, type KubeObject } from '../kube/object.ts';
import { HIDDEN, Masker } from '../secrets/masker.ts';
import { isMeantAsSecret, PUBLIC_SECRET_FIELDS } from '../secrets/secret-data.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, own, type Json, type JsonObject } from '../util/json.ts';
import { escapeRegExp } from '../util/regexp.ts';
import { fieldIn, objectMatcher, suggestField, suggestObject } from '../why/address.ts';
import { historyOf } from '../why/history.ts';
import { lineAt, shownField, type Line } from '../why/shown.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import { locationOf, type Sourced, type Span } from '../yaml/sourced.ts';
import type { Expectation } from './cases.ts';

/** One thing that is not as a case expects. It holds no secret. */
export interface Failure {
  message: string;
  /** Its line in the test file. */
  line: number;
  /** Either is missing where there is no value. */
  expected?: Json | undefined;
  got?: Json | undefined;
  /** The line of the template, patch or manifest that wrote what was got. */
  writtenAt?: Line;
  hint?: string | undefined;
}

export function failureAt(at: Span, message: string, rest?: Partial<Failure>): Failure {
  return { message, line: locationOf(at).line, ...rest };
}

export function checkExpectation(
  node: Sourced<Expectation>,
  rendered: RenderedApp,
  masker: Masker,
): Failure | undefined {
  const { object, field, absent, equals, contains } = node.value;
  const matches = objectMatcher(object)!;
  const found = rendered.manifests.filter(({ value }) => matches(value));
  const [manifest] = found;
  if (field === undefined && absent) {
    const writtenAt = manifest && lineAt(historyOf(rendered, manifest, ['kind']).at, masker);
    return writtenAt && failureAt(node, `${describeObject(manifest.value)} should be absent`, { writtenAt });
  }
  if (!manifest) return failureAt(node, `there is no ${object}`, { hint: suggestObject(object, objectsOf(rendered)) });
  if (field === undefined) return undefined;
  if (found.length > 1)
    return failureAt(node, `${object} names ${found.length} objects`, {
      hint: suggestObject('', objectsOf({ manifests: found })),
    });

  const path = fieldIn(manifest.value, field)!;
  const value = valueAt(manifest.value, path);
  const [holds, complaint] =
    absent !== undefined
      ? [absent === (value === undefined), absent ? 'should be absent' : 'should be set']
      : contains !== undefined
        ? [includes(value, contains), 'does not contain what is expected']
        : [isEqual(value, equals), 'is not as expected'];
  if (holds) return undefined;

  const { value: got, isSecret } = shownField(manifest, path, masker);
  // The case may have misspelt `stringData`.
  const mayBeData = isMeantAsSecret(manifest.value) && !PUBLIC_SECRET_FIELDS.has(String(path[0]));
  const wanted = contains === undefined ? equals : contains;
  const ofPlace = new Masker();
  ofPlace.addObject(objectWith(wanted ?? null, path, manifest.value));
  return failureAt(node, masker.name(`${describeObject(manifest.value)}: ${field} ${complaint}`), {
    expected: wanted === undefined ? undefined : isSecret || mayBeData ? HIDDEN : masker.value(ofPlace.value(wanted)),
    got,
    writtenAt: lineAt(historyOf(rendered, manifest, path).at, masker),
    hint: suggestField(manifest.value, path),
  });
}

/** An object of this kind that holds only one value. Its place may mark it as secret, although the render lacks it. */
function objectWith(value: Json, path: FieldPath, { apiVersion, kind }: KubeObject): JsonObject {
  const fields = path.reduceRight(
    (inner: Json, step) => (typeof step === 'number' ? [inner] : { [step]: inner }),
    value,
  );
  return { ...(isObject(fields) && fields), apiVersion, kind };
}

function includes(whole: Json | undefined, part: Json): boolean {
  if (typeof whole === 'string') return typeof part === 'string' && whole.includes(part);
  if (Array.isArray(whole)) return whole.some((item) => isLike(item, part));
  return isObject(whole) && isLike(whole, part);
}

/** Equal, but for the keys that `pattern` leaves out of its maps. */
function isLike(value: Json | undefined, pattern: Json): boolean {
  if (!isObject(value) || !isObject(pattern)) return isEqual(value, pattern);
  return Object.entries(pattern).every(([key, part]) => isLike(own(value, key), part));
}

/** The file's name and the source line do not count, or `fails: image` would match any error in image.yaml.hbs. */
export function mentions({ rule, field, message }: Finding, text: string): boolean {
  const said = `${field ?? ''}: ${message}`;
  if (rule !== 'unknown-field') return said.includes(text);
  // The case's own slip, such as `images: null`, must not pass for the error about `image`.
  return new RegExp(`(?<!\\w)${escapeRegExp(text)}(?!\\w)`).test(said);
}
