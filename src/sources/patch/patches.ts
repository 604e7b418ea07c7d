import type { Component } from '../../app/app.ts';
import type { Facts } from '../../app/facts.ts';
import { findingsIn } from '../../app/findings.ts';
import { fillLiveValues } from '../../app/values.ts';
import { InputError, isError } from '../../findings/finding.ts';
import { describeObject, groupOf, type KubeObject, type Manifest } from '../../kube/object.ts';
import type { Output } from '../../kube/output.ts';
import { toManifests } from '../../kube/read.ts';
import { unmetKey } from '../../kube/selector.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import type { JsonObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { itemsOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import type { ComponentContext } from '../source.ts';
import { applyJsonPatch, patchError } from './json-patch.ts';
import { applyMergePatch } from './merge-patch.ts';

type PatchContext = Pick<ComponentContext, 'facts' | 'masker' | 'trace'>;
type PatchTarget = { kind: string; name?: string; namespace?: string; group?: string; apiVersion?: string };

const SELECTOR_TERM = /^\s*(!)?\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w\s.,-]*)\))?\s*$/;
const MAX_LISTED = 5;

/** A component's output after its patches, in their order. One that fails is reported, and changes nothing. */
export function applyPatches(output: Output, component: Component, context: PatchContext): Output {
  const { masker } = context;
  for (const node of component.patches.flatMap(secretsIn)) masker.addNode(node);
  // A patch may target objects that failed to render.
  if (output.findings.some(isError)) return output;

  let { manifests } = output;
  const findings = [...output.findings];
  for (const entry of component.patches) {
    try {
      manifests = applyEntry(manifests, entry, component.name, context);
    } catch (error) {
      findings.push(...findingsIn(error, entry));
    }
  }
  for (const manifest of manifests) masker.addManifest(manifest);
  return { manifests, findings };
}

function applyEntry(
  manifests: Manifest[],
  entry: Sourced,
  component: string,
  { facts, trace }: PatchContext,
): Manifest[] {
  const target = nodeAt(entry, 'target')!;
  const matches = matcherFor(target, facts.namespace);
  if (!manifests.some(({ value }) => matches(value)))
    throw patchError(target, `this patch matches no object of ${component}`, suggestTarget(target, manifests));
  const { values: patch, unknown } = fillLiveValues(nodeAt(entry, 'patch')!, component, facts);
  if (unknown.length > 0) throw new InputError(unknown.map((value) => value.finding()));
  return manifests.flatMap((before) => {
    if (!matches(before.value)) return [before];
    const after = patched(before, patch, facts);
    if (after[0] && after[0] !== before) trace?.patched.set(after[0], { before, patch });
    return after;
  });
}

function patched(manifest: Manifest, patch: Sourced, facts: Facts): Manifest[] {
  if (nodeAt(patch, '$patch')?.value === 'delete') return [];
  const { apiVersion, kind } = manifest.value;
  const result = Array.isArray(patch.value)
    ? applyJsonPatch(manifest, itemsOf(patch))
    : applyMergePatch(
        manifest,
        patch as Sourced<JsonObject>,
        loadCatalog(facts.kubeVersion).find(apiVersion, kind)?.schema,
      );
  const { manifests, findings } = toManifests(result);
  if (manifests.length === 1 && findings.length === 0) return manifests;
  const message = `this patch breaks ${describeObject(manifest.value)}: ${findings[0]?.message ?? 'it is no longer one object'}`;
  throw patchError(patch, message);
}

function suggestTarget(target: Sourced, manifests: readonly Manifest[]): string {
  const kind = nodeAt(target, 'kind')!.value as string;
  const sameKind = manifests.filter(({ value }) => value.kind === kind).map(({ value }) => describeObject(value));
  const kinds = [...new Set(manifests.map(({ value }) => value.kind))];
  const present = sameKind.length > 0 ? sameKind : kinds;
  const listed = present.slice(0, MAX_LISTED).join(', ') + (present.length > MAX_LISTED ? ' and more' : '');
  return (sameKind.length === 0 ? didYouMean(kind, kinds) : undefined) ?? `it has ${listed || 'no objects'}`;
}

/** What a patch would write into a Secret. It is masked even if the patch is never applied. */
function secretsIn(entry: Sourced): Sourced[] {
  if (nodeAt(entry, 'target', 'kind')?.value !== 'Secret') return [];
  const patch = nodeAt(entry, 'patch');
  const operations = itemsOf(patch).filter((it) => !/^\/(metadata|type)\b/.test(nodeAt(it, 'path')?.value as string));
  const nodes = [nodeAt(patch, 'data'), nodeAt(patch, 'stringData'), ...operations.map((it) => nodeAt(it, 'value'))];
  return nodes.filter((node) => node !== undefined);
}

/** Tells which objects a patch is for. `appNamespace` is where those that name no namespace will go. */
function matcherFor(target: Sourced, appNamespace: string | undefined): (object: KubeObject) => boolean {
  const { kind, name, namespace, group, apiVersion } = target.value as PatchTarget;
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

/** Reads a selector as `kubectl -l` does, with `labels.Parse`. */
function parseSelector(selector: Sourced<string>): JsonObject {
  const matchExpressions = selector.value.split(/,(?![^()]*\))/).map((term): JsonObject => {
    const [, not, key, sign, value, word, list] = SELECTOR_TERM.exec(term) ?? [];
    if (key === undefined || (not && (sign ?? word)))
      throw patchError(selector, 'this is not a label selector', 'write it as in app=web,tier in (a,b),!canary');
    if (!sign && !word) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    const operator = sign === '!=' || word === 'notin' ? 'NotIn' : 'In';
    return { key, operator, values: (value ?? list!).split(',').map((it) => it.trim()) };
  });
  return { matchExpressions };
}
