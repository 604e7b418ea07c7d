import type { Manifest } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import { UnplacedMap, withNodeAt, type Sourced } from '../yaml/sourced.ts';

/** Gives a namespace to an object that names none. Like Argo CD, it takes a kind that it does not know for namespaced. */
export function inNamespace(manifest: Manifest, namespace: Sourced<string>, catalog: SchemaCatalog): Manifest {
  const { apiVersion, kind, metadata } = manifest.value;
  if ((metadata.namespace ?? '') !== '' || catalog.find(apiVersion, kind)?.namespaced === false) return manifest;
  const value = { ...manifest.value, metadata: { ...metadata, namespace: namespace.value } };
  return new UnplacedMap(value, manifest, () =>
    withNodeAt(manifest, ['metadata', 'namespace'], namespace),
  ) as Sourced as Manifest;
}
