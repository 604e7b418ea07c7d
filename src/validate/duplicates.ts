import type { Problem } from '../findings/finding.ts';
import { clusterScoped, identityOf, type Manifest } from '../kube/object.ts';
import type { KindSchema } from '../schema/schema.ts';
import { locate } from '../yaml/sourced.ts';

const NAME = ['metadata', 'name'];

/** Given manifests one by one, reports each that an earlier one already defined: Argo CD would keep only the last. */
export function duplicateFinder(): (manifest: Manifest, kind: KindSchema | undefined) => Problem[] {
  const seen = new Map<string, Manifest>();
  return (manifest, kind) => {
    const { value } = manifest;
    if (!value.metadata.name) return [];
    const identity = identityOf(kind?.namespaced === false ? clusterScoped(value) : value);
    const first = seen.get(identity);
    if (!first) {
      seen.set(identity, manifest);
      return [];
    }
    const { file, line } = locate(first, NAME);
    return [
      {
        rule: 'duplicate-object',
        path: NAME,
        message: `this ${value.kind} is defined twice`,
        hint: `the other is at ${file}:${line}`,
      },
    ];
  };
}
