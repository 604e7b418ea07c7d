import { isObject, mapsIn, own, type Json, type JsonObject } from './json.ts';

/** The path to a field: map keys, and positions in lists. */
export type FieldPath = readonly (string | number)[];

/** As the API server writes it: `spec.containers[0].image`, `metadata.labels[app.kubernetes.io/name]`. */
export function formatPath(path: FieldPath): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number' || !/^[\w$-]+$/.test(step)) return `[${step}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}

/** Reads what `formatPath` writes, and `a\.b` for a key with a dot. Undefined if the text is not a path. */
export function parsePath(text: string): FieldPath | undefined {
  const step = /(?:^|(?<!^)\.)((?:\\.|[^.[\]\\])+)|\[([^\]]+)\]/sy;
  const path: (string | number)[] = [];
  do {
    const [, name, bracketed] = step.exec(text) ?? [];
    if (name !== undefined) path.push(name.replace(/\\(.)/gs, '$1'));
    else if (bracketed !== undefined) path.push(/^\d{1,15}$/.test(bracketed) ? Number(bracketed) : bracketed);
    else return undefined;
  } while (step.lastIndex < text.length);
  return path;
}

/** The RFC 6901 JSON Pointer to a field. */
export function toPointer(path: FieldPath): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** A JSON Pointer's steps. Only `root` can tell a list position from a key that looks like one. */
export function fromPointer(pointer: string, root: Json | undefined): FieldPath {
  let value = root;
  return pointer
    .split('/')
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      const step = Array.isArray(value) && /^\d+$/.test(key) ? Number(key) : key;
      value = childOf(value, step);
      return step;
    });
}

export function valueAt(root: Json | undefined, path: FieldPath): Json | undefined {
  let value = root;
  for (let index = 0; index < path.length && value !== undefined; index++) value = childOf(value, path[index]!);
  return value;
}

function childOf(value: Json | undefined, step: string | number): Json | undefined {
  if (typeof step === 'number') return Array.isArray(value) ? value[step] : undefined;
  return isObject(value) ? own(value, step) : undefined;
}

/** Empty unless the field is a string. */
export function textAt(root: Json | undefined, ...path: FieldPath): string {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : '';
}

/** The strings in a list; none if the field is not a list. */
export function textsAt(root: Json | undefined, ...path: FieldPath): string[] {
  const list = valueAt(root, path);
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

/** The maps in a list; none if the field is not a list. */
export function mapsAt(root: Json | undefined, ...path: FieldPath): JsonObject[] {
  return mapsIn(valueAt(root, path));
}

export function startsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((step, index) => path[index] === step);
}

/** The index of the last step that is a map key; 0 if there is none. */
export function lastKeyIndex(path: FieldPath): number {
  const index = path.findLastIndex((step) => typeof step === 'string');
  return Math.max(0, index);
}
