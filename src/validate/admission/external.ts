// Admission that keelson cannot run: webhooks, mutating policies, and the policies of Kyverno and Gatekeeper.
import type { KubeObject } from '../../kube/object.ts';
import type { SchemaCatalog } from '../../schema/catalog.ts';
import { mapsAt, textAt, valueAt } from '../../util/field-path.ts';
import { groupBy } from '../../util/group.ts';
import { holdsKey } from '../../util/json.ts';
import { Matcher, typeKeyOf } from './matching.ts';
import {
  engineOf,
  isPolicy,
  MUTATING_BINDING,
  MUTATING_POLICY,
  MUTATING_WEBHOOKS,
  VALIDATING_WEBHOOKS,
  type Policies,
} from './policies.ts';
import type { AdmissionRequest } from './request.ts';

export interface External {
  name: string;
  why: string;
  /** It may change an object before the other policies see it. */
  mutates: boolean;
  meets(request: AdmissionRequest, namespace: KubeObject | undefined): boolean;
}

const MAX_NAMES = 5;

export function externalsIn(policies: Policies, catalog: SchemaCatalog): External[] {
  const matching = (matchers: Matcher[]): External['meets'] => {
    return (request, namespace) =>
      !request.object.apiVersion.startsWith('admissionregistration.k8s.io/') &&
      matchers.some((it) => it.match(request, typeKeyOf(request), namespace, catalog) !== false);
  };
  const webhooks = [MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS].flatMap((kind) =>
    policies.list(kind).map((it) => ({
      name: `${it.kind} ${it.metadata.name}`,
      why: 'only the server can call it',
      mutates: kind === MUTATING_WEBHOOKS,
      meets: matching(mapsAt(it, 'webhooks').flatMap((hook) => (mapsAt(hook, 'rules')[0] ? new Matcher(hook) : []))),
    })),
  );
  const bound = new Set(policies.list(MUTATING_BINDING).map((it) => textAt(it, 'spec', 'policyName')));
  const mutating = policies
    .list(MUTATING_POLICY)
    .filter(({ metadata }) => bound.has(metadata.name!))
    .map((it) => ({
      name: `${it.kind} ${it.metadata.name}`,
      why: 'keelson does not apply mutations',
      mutates: true,
      meets: matching([new Matcher(valueAt(it, ['spec', 'matchConstraints']))]),
    }));
  return [...webhooks, ...mutating, ...enginesIn(policies)];
}

function enginesIn(policies: Policies): External[] {
  const all = policies.kinds
    .filter((kind) => /\.(kyverno\.io|gatekeeper\.sh)$/.test(kind))
    .flatMap((kind) => policies.list(kind))
    .filter(engineOf);
  return Array.from(groupBy(all, engineOf), ([engine, own]) => {
    const names = own.map(({ metadata }) => metadata.name!).sort();
    const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
    return {
      name: `${engine} (${names.slice(0, MAX_NAMES).join(', ')}${more})`,
      why: 'keelson does not run its policies',
      mutates: own.some((it) => /^mutations\.|Mutating/.test(it.apiVersion + it.kind) || holdsKey('mutate', it)),
      meets: ({ object }) => !isPolicy(object),
    };
  });
}
