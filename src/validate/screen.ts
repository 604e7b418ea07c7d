import { groupKindOf, type KubeObject } from '../manifest/object.ts';
import { clusterMinor, type SchemaCatalog } from '../schema/catalog.ts';
import { normalForm } from '../schema/normal/normal-form.ts';
import type { KindSchema } from '../schema/schema.ts';
import { isPartial } from '../sync/ownership.ts';
import { commonRules, KINDS_WITH_DEFERRED_RULES } from './beyond-schema.ts';
import { surelyDecodes } from './decodes.ts';
import { Precedents } from './rules/precedents.ts';

/** A first look at the objects of one run. Nearly all are sound, and need no weighing of one problem against another. */
export class Screen {
  readonly #precedents = new Precedents(commonRules);

  /** True only if neither the schema nor a rule finds anything. `kind` is the object's in `catalog`. */
  passes(object: KubeObject, kind: KindSchema | undefined, catalog: SchemaCatalog): boolean {
    if (!kind || kind.custom || kind.deprecation !== undefined || isPartial(object)) return false;
    if (KINDS_WITH_DEFERRED_RULES.has(groupKindOf(object)) || !surelyDecodes(kind.schema, object)) return false;
    return this.#precedents.passes({ object: normalForm(object, kind), kind, minor: clusterMinor(catalog) }, kind);
  }
}
