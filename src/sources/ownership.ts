// What a render changes so that Argo CD honours the ownership annotations.
import type { Finding } from '../findings/finding.ts';
import { isSecret, type Manifest } from '../kube/object.ts';
import type { Output } from '../kube/output.ts';
import { about } from '../kube/reference.ts';
import { pointersLeftToOthers } from '../sync/ignore-differences.ts';
import { SYNC_OPTIONS, syncOptionsOf } from '../sync/options.ts';
import { isPartial, PARTIAL } from '../sync/ownership.ts';
import { isObject } from '../util/json.ts';
import { entriesOf, findingFor, nodeAt, sourced, sourcedMap, withNodeAt } from '../yaml/sourced.ts';

const PATH = ['metadata', 'annotations', SYNC_OPTIONS];
const PROTECTIONS = ['ServerSideApply=true', 'Prune=false', 'Delete=false'];
const CONTRADICTION = /^(ServerSideApply=false|(Replace|Force)=true|(Prune|Delete)=(?!false$).*)$/;

/** Sets sync options on each partial object, so that Argo CD applies it server-side and never prunes or deletes the live object. */
export function protectPartialObjects({ manifests, findings }: Output): Output {
  const partial = manifests.filter(({ value }) => isPartial(value));
  if (partial.length === 0) return { manifests, findings };
  return { manifests: manifests.map(protect), findings: [...findings, ...partial.flatMap(contradictionsIn)] };
}

function protect(manifest: Manifest): Manifest {
  if (!isPartial(manifest.value)) return manifest;
  const written = nodeAt(manifest, ...PATH);
  // Validation reports an annotation that is not a string; overwriting it would hide the mistake.
  if (typeof (written?.value ?? '') !== 'string') return manifest;
  const options = new Set([...syncOptionsOf(manifest.value), ...PROTECTIONS]);
  const place = written ?? nodeAt(manifest, 'metadata', 'annotations', PARTIAL)!;
  return withNodeAt(manifest, PATH, sourced([...options].join(','), place)) as Manifest;
}

function contradictionsIn(manifest: Manifest): Finding[] {
  return syncOptionsOf(manifest.value)
    .filter((option) => CONTRADICTION.test(option))
    .map((option) => ({
      ...findingFor(manifest, {
        rule: 'partial-sync-option',
        path: PATH,
        message: `${option} would let Argo CD overwrite or delete an object that is someone else's`,
        hint: `remove the option, or ${PARTIAL}`,
      }),
      ...about(manifest.value),
    }));
}

/**
 * Moves a Secret's stringData into its data, if any of that is left to others.
 * Argo CD keeps the live data and sends the stringData beside it, which wins.
 */
export function protectSecretData({ manifests, findings }: Output): Output {
  const isExposed = ({ value }: Manifest): boolean =>
    isSecret(value) &&
    isObject(value.stringData) &&
    pointersLeftToOthers(value).some((it) => `${it}/`.startsWith('/data/'));
  return { manifests: manifests.map((it) => (isExposed(it) ? withoutStringData(it) : it)), findings };
}

function withoutStringData(secret: Manifest): Manifest {
  const fields = new Map(entriesOf(secret));
  const [data, plain] = [fields.get('data'), fields.get('stringData')!];
  const entries = new Map(entriesOf(data?.node));
  // Validation reports a value of the wrong type, where it was written.
  if (!isObject(data?.node.value ?? {})) return secret;
  for (const [name, { key, node }] of entriesOf(plain.node)) {
    if (typeof node.value !== 'string') return secret;
    entries.set(name, { key, node: sourced(Buffer.from(node.value).toString('base64'), node) });
  }
  fields.delete('stringData');
  fields.set('data', { key: (data ?? plain).key, node: sourcedMap(entries, (data ?? plain).node) });
  return sourcedMap(fields, secret) as Manifest;
}
