import type { Finding } from '../findings/finding.ts';
import type { Manifest } from '../kube/object.ts';
import type { Output } from '../kube/output.ts';
import { about } from '../kube/reference.ts';
import { SYNC_OPTIONS, syncOptionsOf } from '../sync/options.ts';
import { isPartial, PARTIAL } from '../sync/ownership.ts';
import { findingFor, nodeAt, sourced, withNodeAt } from '../yaml/sourced.ts';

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
