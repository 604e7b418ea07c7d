import { posix } from 'node:path';
import { mapsAt, textAt } from '../util/field-path.ts';
import { stringsIn, type JsonObject } from '../util/json.ts';

/** The files that a source lists in the parameter `values`, from the repository's top. Unlike `readParameters`, it refuses nothing. */
export function pluginValueFiles(source: JsonObject): string[] {
  return mapsAt(source, 'plugin', 'parameters')
    .filter(({ name }) => name === 'values')
    .flatMap(({ string = null, array = null }) => stringsIn([string, array]).filter(Boolean))
    .map((file) => posix.join(textAt(source, 'path'), file));
}
