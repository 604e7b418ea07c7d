import { invalidAt } from '../../app/findings.ts';
import { groupOf, type KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import type { JsonObject } from '../../util/json.ts';
import { nodeAt, type Sourced } from '../../yaml/sourced.ts';

type Target = { kind: string; name?: string; namespace?: string; group?: string; apiVersion?: string };

const TERM = /^\s*(!)?\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w\s.,-]*)\))?\s*$/;

/** Tells which objects a patch is for. `appNamespace` is where those that name no namespace will go. */
export function matcherFor(target: Sourced, appNamespace: string | undefined): (object: KubeObject) => boolean {
  const { kind, name, namespace, group, apiVersion } = target.value as Target;
  const written = nodeAt(target, 'labelSelector') as Sourced<string> | undefined;
  const selector = written && parseSelector(written);
  const is = (wanted: string | undefined, actual: string | undefined): boolean =>
    wanted === undefined || wanted === actual;
  return (object) =>
    object.kind === kind &&
    is(name, object.metadata.name) &&
    is(namespace, object.metadata.namespace || appNamespace) &&
    is(group, groupOf(object.apiVersion)) &&
    is(apiVersion, object.apiVersion) &&
    unmetKey(selector, object.metadata.labels) === undefined;
}

/** Reads a selector as `kubectl -l` does. */
function parseSelector(selector: Sourced<string>): JsonObject {
  const matchExpressions = selector.value.split(/,(?![^()]*\))/).map((term): JsonObject => {
    const [, not, key, sign, value, word, list] = TERM.exec(term) ?? [];
    if (key === undefined || (not && (sign ?? word)))
      throw invalidAt(
        selector,
        'patch',
        'this is not a label selector',
        'write it as in app=web,tier in (a,b),!canary',
      );
    if (!sign && !word) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    const operator = sign === '!=' || word === 'notin' ? 'NotIn' : 'In';
    return { key, operator, values: (value ?? list!).split(',').map((it) => it.trim()) };
  });
  return { matchExpressions };
}
