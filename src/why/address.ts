// How people name an object and one of its fields, to `why` and in a test.
import { describeObject, groupKindOf, type KubeObject } from '../kube/object.ts';
import { parsePath, valueAt, type FieldPath } from '../util/field-path.ts';
import { firstOf } from '../util/group.ts';
import { isObject, own, type Json } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';

export const OBJECT_HINT = 'write KIND/NAME, KIND/NAMESPACE/NAME, or KIND alone';
export const FIELD_HINT =
  'write it as in spec.ports[0].port, containers[name=web].image or labels[app.kubernetes.io/name]';

const MOST_LISTED = 8;

/** `Deployment shop/web`, as reports print it, is taken too. Undefined if the text names no object. */
export function objectMatcher(text: string): ((object: KubeObject) => boolean) | undefined {
  const [, kind, namespace, name] = /^([\w.-]+)(?:[/ ](?:([^/]+)\/)?([^/]+))?$/.exec(text) ?? [];
  if (kind === undefined) return undefined;
  return (object) =>
    [object.kind, groupKindOf(object)].some((it) => it.toLowerCase() === kind.toLowerCase()) &&
    (name === undefined || name === (object.metadata.name ?? object.metadata.generateName)) &&
    (namespace === undefined || namespace === object.metadata.namespace);
}

/** The kind in a text that names an object. */
export function kindIn(text: string): string {
  return text.split(/[/ ]/)[0]!;
}

export function nearObject(text: string, objects: readonly KubeObject[]): string | undefined {
  const names = objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  return names.includes(text) ? undefined : didYouMean(text, names);
}

/** For a name that matches no object, or several. */
export function suggestObject(text: string, objects: readonly KubeObject[]): string {
  return (
    nearObject(text, objects) ??
    `there ${objects.length === 1 ? 'is' : 'are'} ${firstOf(objects, MOST_LISTED, describeObject).join(', ') || 'none'}`
  );
}

/** The path of a field, with each `[name=web]` turned into the position of that item. Undefined if the text is no path. */
export function fieldIn(object: KubeObject, text: string): FieldPath | undefined {
  const steps = parsePath(text);
  if (!steps) return undefined;
  const path: (string | number)[] = [];
  for (const [depth, step] of steps.entries()) {
    const parent = valueAt(object, path);
    // People leave out the brackets of `data[tls.crt]`.
    const dotted = steps.slice(depth).join('.');
    const isDotted = isObject(parent) && own(parent, dotted) !== undefined;
    if (isDotted && valueAt(parent, steps.slice(depth)) === undefined) return [...path, dotted];
    const index =
      Array.isArray(parent) && typeof step === 'string'
        ? parent.findIndex((item) => step.split(',').every((term) => meets(item, term)))
        : -1;
    path.push(index >= 0 ? index : isObject(parent) ? String(step) : step);
  }
  return path;
}

function meets(item: Json, term: string): boolean {
  const [key = '', ...wanted] = term.split('=');
  const value = isObject(item) ? own(item, key) : undefined;
  return value !== undefined && typeof value !== 'object' && String(value) === wanted.join('=');
}

/** For a field that the object lacks. */
export function suggestField(object: KubeObject, path: FieldPath): string | undefined {
  const depth = path.findIndex((_, index) => valueAt(object, path.slice(0, index + 1)) === undefined);
  const parent = valueAt(object, path.slice(0, depth));
  return depth >= 0 && isObject(parent) ? didYouMean(String(path[depth]), Object.keys(parent)) : undefined;
}
