// Which files went into a set of parameters, and so into an Application.
import type { JsonObject } from '../../util/json.ts';

/** Stands for whichever files list the clusters. */
export const CLUSTERS = '';

const origins = new WeakMap<JsonObject, readonly string[]>();

export function filesBehind(generated: JsonObject): readonly string[] {
  return origins.get(generated) ?? [];
}

export function readFrom(file: string, parameters: JsonObject): JsonObject {
  origins.set(parameters, [file]);
  return parameters;
}

export function madeOf<T extends JsonObject>(parts: readonly JsonObject[], generated: T): T {
  origins.set(generated, parts.flatMap(filesBehind));
  return generated;
}
