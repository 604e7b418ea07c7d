import type { Problem } from '../manifest/finding.ts';
import { identityOf, type Manifest } from '../manifest/object.ts';
import { locate } from '../manifest/sourced.ts';
import type { KindSchema } from '../schema/schema.ts';

const NAME = ['metadata', 'name'];

/** Given manifests one by one, complains of each that an earlier one already defined: Argo CD would keep only the last. */
export function duplicateFinder(): (manifest: Manifest, kind: KindSchema | undefined) => Problem[] {
  const seen = new Map<string, Manifest>();
  return (manifest, kind) => {
    const { value } = manifest;
    if (!value.metadata.name) return [];
    const identity = identityOf(
      kind?.namespaced === false ? { ...value, metadata: { name: value.metadata.name } } : value,
    );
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
