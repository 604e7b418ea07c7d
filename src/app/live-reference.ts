import { parsePath } from '../util/field-path.ts';
import { isObject } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { entriesOf, nodeAt, type Sourced, type Span } from '../yaml/sourced.ts';
import { invalidAt } from './findings.ts';

/** One `key` of a ConfigMap or Secret, or one `field` of another object. */
export interface LiveReference {
  /** Needed only where several API groups have the kind. */
  apiVersion?: string;
  kind: string;
  /** The app's namespace unless stated. It plays no part for a cluster-scoped kind. */
  namespace?: string;
  name: string;
  key?: string;
  field?: string;
}

/** A reference that a render reads, and where it is written. */
export interface LiveUse {
  reference: LiveReference;
  component: string;
  at: Span;
}

const KEYS = ['apiVersion', 'kind', 'namespace', 'name', 'key', 'field'] as const;

export function isLiveReference(node: Sourced): boolean {
  return node.entries?.has('$live') ?? false;
}

export function readLiveReference(node: Sourced, appNamespace: string | undefined): LiveReference {
  const body = nodeAt(node, '$live')!;
  const invalid = (message: string, hint?: string): Error => invalidAt(body, 'reference', message, hint);
  if (entriesOf(node).size > 1 || !isObject(body.value)) {
    throw invalid('$live stands alone and takes a map', 'write {$live: {kind: ConfigMap, name: NAME, key: KEY}}');
  }
  for (const [name, entry] of entriesOf(body)) {
    if (!KEYS.some((key) => key === name)) {
      throw invalidAt(entry.key, 'unknown-field', `unknown key ${name} in a $live reference`, didYouMean(name, KEYS));
    }
    if (typeof entry.node.value !== 'string') throw invalidAt(entry.node, 'wrong-type', `${name} must be a string`);
  }
  const { kind, name, key, field } = body.value as Partial<LiveReference>;
  if (!kind || !name) throw invalid('$live needs a kind and a name');
  if (kind === 'Secret' && !key) throw invalid('$live reads a Secret by key');
  if (!key === !field) throw invalid('$live needs either a key or a field');
  if (key && kind !== 'Secret' && kind !== 'ConfigMap')
    throw invalid(`a ${kind} has no keys`, 'name a field, such as metadata.uid');
  if (field && !parsePath(field)) throw invalid('field must be a path such as metadata.uid or spec.ports[0].port');
  return { ...(appNamespace !== undefined && { namespace: appNamespace }), ...body.value, kind, name };
}

/** `key tls.crt of Secret cdi/upload-ca`. Equal references have equal descriptions. */
export function describeLiveReference({ apiVersion, kind, namespace, name, key, field }: LiveReference): string {
  const object = [apiVersion, kind, namespace === undefined ? name : `${namespace}/${name}`].filter(Boolean).join(' ');
  return key === undefined ? `field ${field} of ${object}` : `key ${key} of ${object}`;
}
