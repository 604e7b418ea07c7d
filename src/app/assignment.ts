import { SourceText } from '../files/source-text.ts';
import { InputError } from '../findings/finding.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import { optionError } from '../util/errors.ts';
import { formatPath, parsePath, type FieldPath } from '../util/field-path.ts';
import { isObject } from '../util/json.ts';
import { readConfig } from '../yaml/read.ts';
import { MAX_DEPTH } from '../yaml/limits.ts';
import { itemsOf, nodeAt, sourced, withNodeAt, type Sourced, type Span } from '../yaml/sourced.ts';
import { invalidAt } from './findings.ts';
import { isLiveReference } from './live-reference.ts';
import { mergeOver } from './merge.ts';

/** One `--set COMPONENT.KEY=VALUE`. */
export interface Assignment {
  readonly component: string;
  readonly path: FieldPath;
  readonly key: Span;
  readonly text: Sourced<string>;
}

export function parseAssignment(argument: string): Assignment {
  const equals = argument.indexOf('=');
  const target = argument.slice(0, Math.max(0, equals));
  const [component, ...path] = parsePath(target) ?? [];
  if (typeof component !== 'string' || typeof path[0] !== 'string') {
    throw optionError('--set takes COMPONENT.KEY=VALUE', 'for example --set web.replicas=3');
  }
  if (path.length > MAX_DEPTH) throw optionError(`the key of a --set is nested more than ${MAX_DEPTH} deep`);
  const source = new SourceText(`--set ${target}`, argument);
  return {
    component,
    path,
    key: { source, start: 0, end: equals },
    text: sourced(argument.slice(equals + 1), { source, start: equals + 1, end: argument.length }),
  };
}

export function assign(values: Sourced, { path, key, text }: Assignment, schema: Schema): Sourced {
  let result = values;
  for (const [index, step] of path.entries()) {
    const parentPath = path.slice(0, index);
    const parent = nodeAt(result, ...parentPath);
    if (typeof step === 'number' && step > itemsOf(parent).length) {
      const message = `${formatPath(parentPath)} has ${itemsOf(parent).length} items, so [${step}] would leave a gap`;
      throw invalidAt(key, 'set', message);
    }
    if (parent && isLiveReference(parent)) result = withNodeAt(result, parentPath, sourced({}, key));
  }
  const value = typedValue(text, path.reduce<Schema | undefined>(childSchema, schema));
  return withNodeAt(result, path, mergeOver(nodeAt(result, ...path), value), key);
}

/** The types that a schema allows; undefined if it allows any. */
function typesOf(schema: Schema | undefined): string[] | undefined {
  if (schema?.['x-kubernetes-int-or-string']) return ['integer', 'string'];
  if (schema?.type) return [schema.type].flat();
  if (schema?.enum) return schema.enum.map((value) => typeof value);
  return (schema?.anyOf ?? schema?.oneOf ?? schema?.allOf)?.flatMap((branch) => typesOf(branch) ?? []);
}

/** Parses the text only into a type that the schema allows, so a tag `1.10` or a name `true` stays a string. */
function typedValue(text: Sourced<string>, schema: Schema | undefined): Sourced {
  const types = typesOf(schema);
  // Where any type is allowed, only a default that is a list or a map says that brackets are not text.
  const expectsCollection = types?.length
    ? types.includes('array') || types.includes('object')
    : Array.isArray(schema?.default) || isObject(schema?.default);
  if (text.value === 'null') return sourced(null, text);
  const allows = (...wanted: string[]): boolean => !types?.length || wanted.some((type) => types.includes(type));
  const isOtherType =
    (/^(true|false)$/.test(text.value) && allows('boolean')) ||
    (/^(0|-?[1-9]\d*)$/.test(text.value) && allows('integer', 'number')) ||
    (/^-?\d+\.\d+$/.test(text.value) &&
      allows('number') &&
      (!allows('string') || String(Number(text.value)) === text.value)) ||
    (/^[[{]/.test(text.value) && expectsCollection);
  if (!isOtherType) return text;
  try {
    const node = readConfig(new SourceText(text.source.name, text.value));
    // The parts of a map or list keep their own text, which tells 1.10 from 1.1.
    return { ...node, ...sourced(node.value, text) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw invalidAt(text, 'yaml-syntax', error.findings[0]!.message, 'write a list as [a, b] and a map as {a: b}');
  }
}
