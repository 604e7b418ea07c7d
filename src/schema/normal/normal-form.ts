import type { KubeObject } from '../../kube/object.ts';
import { clone } from '../../util/json.ts';
import { withDefaults } from '../defaults.ts';
import type { KindSchema } from '../schema.ts';
import { normalBuiltIn } from './built-in.ts';
import { pruned } from './custom.ts';

/**
 * A copy of the object as the server would store it: defaults filled in, values in canonical spelling, and nothing
 * that means the same as nothing. Two objects that the server cannot tell apart have equal normal forms.
 * What is invalid stays as it was written, and list items keep their positions.
 */
export function normalForm(object: KubeObject, kind: KindSchema | undefined): KubeObject {
  if (kind === undefined) return withTidyMetadata(clone(object));
  const { schema, custom } = kind;
  const normal = (custom ? pruned(withDefaults(schema, object), schema) : normalBuiltIn(object, schema)) as KubeObject;
  normal.metadata ??= {};
  return normal;
}

/** All that is known of a kind without a schema. */
function withTidyMetadata(object: KubeObject): KubeObject {
  for (const [key, value] of Object.entries(object.metadata)) {
    if (value === null || (typeof value === 'object' && Object.keys(value).length === 0)) delete object.metadata[key];
  }
  return object;
}
