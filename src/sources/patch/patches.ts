import type { Component } from '../../app/app.ts';
import type { Facts } from '../../app/facts.ts';
import { findingsIn, invalidAt } from '../../app/findings.ts';
import { fillLiveValues } from '../../app/values.ts';
import { InputError, isError } from '../../findings/finding.ts';
import { describeObject, type Manifest } from '../../kube/object.ts';
import type { Output } from '../../kube/output.ts';
import { toManifests } from '../../kube/read.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import type { Masker } from '../../secrets/masker.ts';
import type { JsonObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { itemsOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { applyJsonPatch } from './json-patch.ts';
import { applyMergePatch } from './merge-patch.ts';
import { matcherFor } from './target.ts';

const MAX_LISTED = 5;

/** A component's output after its patches, in their order. One that fails is reported, and changes nothing. */
export function applyPatches(
  output: Output,
  component: Component,
  { facts, masker }: { facts: Facts; masker: Masker },
): Output {
  for (const node of component.patches.flatMap(secretsIn)) masker.addNode(node);
  // A patch may be for the very objects that an error left out.
  if (output.findings.some(isError)) return output;

  let { manifests } = output;
  const findings = [...output.findings];
  for (const entry of component.patches) {
    try {
      manifests = applyEntry(manifests, entry, component.name, facts);
    } catch (error) {
      findings.push(...findingsIn(error, entry));
    }
  }
  for (const manifest of manifests) masker.addManifest(manifest);
  return { manifests, findings };
}

function applyEntry(manifests: Manifest[], entry: Sourced, component: string, facts: Facts): Manifest[] {
  const target = nodeAt(entry, 'target')!;
  const matches = matcherFor(target, facts.namespace);
  if (!manifests.some(({ value }) => matches(value)))
    throw invalidAt(target, 'patch', `this patch matches no object of ${component}`, suggestTarget(target, manifests));
  const { values: patch, unknown } = fillLiveValues(nodeAt(entry, 'patch')!, component, facts);
  if (unknown.length > 0) throw new InputError(unknown.map((value) => value.finding()));
  return manifests.flatMap((manifest) => (matches(manifest.value) ? patched(manifest, patch, facts) : [manifest]));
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
  throw invalidAt(patch, 'patch', message);
}

function suggestTarget(target: Sourced, manifests: readonly Manifest[]): string {
  const kind = nodeAt(target, 'kind')!.value as string;
  const sameKind = manifests.filter(({ value }) => value.kind === kind).map(({ value }) => describeObject(value));
  const kinds = [...new Set(manifests.map(({ value }) => value.kind))];
  const present = sameKind.length > 0 ? sameKind : kinds;
  const listed = present.slice(0, MAX_LISTED).join(', ') + (present.length > MAX_LISTED ? ' and more' : '');
  return (sameKind.length === 0 ? didYouMean(kind, kinds) : undefined) ?? `it has ${listed || 'no objects'}`;
}

/** What a patch would write into a Secret, which must be known even if the patch is never applied. */
function secretsIn(entry: Sourced): Sourced[] {
  if (nodeAt(entry, 'target', 'kind')?.value !== 'Secret') return [];
  const patch = nodeAt(entry, 'patch');
  const operations = itemsOf(patch).filter((it) => !/^\/(metadata|type)\b/.test(nodeAt(it, 'path')?.value as string));
  const nodes = [nodeAt(patch, 'data'), nodeAt(patch, 'stringData'), ...operations.map((it) => nodeAt(it, 'value'))];
  return nodes.filter((node) => node !== undefined);
}
