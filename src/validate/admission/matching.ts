// Which requests a policy, a binding or a webhook applies to. Upstream: the admission plugins' matching and predicates.
import { groupOf, type KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import type { SchemaCatalog } from '../../schema/catalog.ts';
import { mapsAt, textsAt, valueAt } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import type { AdmissionRequest } from './request.ts';

const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Whether it matches, or why that is not known. */
export type Match = boolean | { unknown: string };

/** For a kind without a schema, the plural that nearly every CRD chooses. */
export function pluralOf({ object, kind }: AdmissionRequest): string {
  return (
    kind?.plural ??
    `${object.kind
      .toLowerCase()
      .replace(/(?<![aeiou])y$/, 'ie')
      .replace(/(s|x|ch|sh)$/, '$1e')}s`
  );
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

export function isNamespaced({ kind, namespace }: AdmissionRequest): boolean {
  return kind?.namespaced ?? namespace !== '';
}

export function unknownNamespace({ namespace }: AdmissionRequest): string {
  return namespace ? `the Namespace ${namespace} is not known` : 'an object states no namespace';
}

/** Requests with the same key meet the same rules, but for `resourceNames`. */
export function typeKeyOf({ object, old }: Pick<AdmissionRequest, 'object' | 'old'>): string {
  return typeKeys(object.apiVersion)(object.kind)[old ? 'update' : 'create'];
}

// V8 hashes a reused string only once.
const typeKeys = memoised((apiVersion: string) =>
  memoised((kind: string) => ({ create: `create ${apiVersion} ${kind}`, update: `update ${apiVersion} ${kind}` })),
);

/** A MatchResources, or a webhook, which has the same fields and calls its rules `rules`. */
export class Matcher {
  readonly #spec: JsonObject;
  readonly #byType = new Map<string, { included: JsonObject[] | undefined; excluded: JsonObject[] }>();

  constructor(spec: Json | undefined) {
    this.#spec = isObject(spec) ? spec : {};
  }

  /** Which requests of this type it matches. */
  reach(request: AdmissionRequest, typeKey: string): 'all' | 'some' | 'none' {
    const { included, excluded } = this.#rulesFor(request, typeKey);
    if (included?.length === 0) return 'none';
    const { apiVersion } = request.object;
    const isWhole = (rule: JsonObject): boolean =>
      !rule.resourceNames && lists(rule.apiVersions, versionOf(apiVersion));
    const selects = ['objectSelector', 'namespaceSelector'].some(
      (key) => Object.keys(this.#spec[key] ?? {}).length > 0,
    );
    return !selects && excluded.length === 0 && (included?.some(isWhole) ?? true) ? 'all' : 'some';
  }

  /** `namespace` is the request's Namespace, if that is known. */
  match(request: AdmissionRequest, typeKey: string, namespace: KubeObject | undefined, catalog: SchemaCatalog): Match {
    const { included, excluded } = this.#rulesFor(request, typeKey);
    const { object, old } = request;
    const { objectSelector } = this.#spec;
    const selects = (it: KubeObject): boolean => unmetKey(objectSelector, it.metadata.labels) === undefined;
    if (objectSelector && !selects(object) && !(old && selects(old))) return false;
    if (excluded.length > 0 && this.#matchRules(excluded, object, catalog) !== false) return false;
    const byRules = included ? this.#matchRules(included, object, catalog) : true;
    const byNamespace = byRules && this.#matchNamespace(request, namespace);
    return byNamespace === true ? byRules : byNamespace;
  }

  #rulesFor(request: AdmissionRequest, key: string): { included: JsonObject[] | undefined; excluded: JsonObject[] } {
    let rules = this.#byType.get(key);
    if (!rules) {
      const all = [...mapsAt(this.#spec, 'resourceRules'), ...mapsAt(this.#spec, 'rules')];
      const covers = (rule: JsonObject): boolean => coversType(rule, request);
      const excluded = mapsAt(this.#spec, 'excludeResourceRules').filter(covers);
      this.#byType.set(key, (rules = { included: all.length > 0 ? all.filter(covers) : undefined, excluded }));
    }
    return rules;
  }

  #matchRules(rules: readonly JsonObject[], { apiVersion, kind, metadata }: KubeObject, catalog: SchemaCatalog): Match {
    const at = apiVersion.indexOf('/') + 1;
    let match: Match = false;
    for (const { resourceNames: names, apiVersions: versions } of rules) {
      if (Array.isArray(names) && names.length > 0 && !names.includes(metadata.name ?? '')) continue;
      if (lists(versions, apiVersion.slice(at))) return true;
      if (this.#spec.matchPolicy === 'Exact') continue;
      const other = textsAt(versions).find((version) => catalog.find(apiVersion.slice(0, at) + version, kind));
      if (other) match = { unknown: `it sees each ${kind} converted to ${other}` };
    }
    return match;
  }

  #matchNamespace(request: AdmissionRequest, namespace: KubeObject | undefined): Match {
    const { namespaceSelector: selector } = this.#spec;
    if (!selector) return true;
    if (request.kind?.plural === 'namespaces') return unmetKey(selector, request.object.metadata.labels) === undefined;
    if (!isNamespaced(request)) return true;
    if (namespace) return unmetKey(selector, namespace.metadata.labels) === undefined;

    // Of any namespace, the label with its name is known.
    const terms = [
      ...Object.entries(valueAt(selector, ['matchLabels']) ?? {}).map(([key, it]) => ({
        key,
        operator: 'In',
        values: [it],
      })),
      ...mapsAt(selector, 'matchExpressions'),
    ] as JsonObject[];
    const known = terms.filter(({ key }) => key === NAME_LABEL && request.namespace !== '');
    if (unmetKey({ matchExpressions: known }, { [NAME_LABEL]: request.namespace }) !== undefined) return false;
    return known.length === terms.length || { unknown: unknownNamespace(request) };
  }
}

function lists(list: Json | undefined, item: string): boolean {
  return Array.isArray(list) && (list.includes('*') || list.includes(item));
}

function coversType(rule: JsonObject, request: AdmissionRequest): boolean {
  const resources = textsAt(rule, 'resources').map((it) => it.replace(/\/\*$/, ''));
  return (
    lists(rule.operations, request.old ? 'UPDATE' : 'CREATE') &&
    lists(rule.apiGroups, groupOf(request.object.apiVersion)) &&
    lists(resources, pluralOf(request)) &&
    rule.scope !== (isNamespaced(request) ? 'Cluster' : 'Namespaced')
  );
}
