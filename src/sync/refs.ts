import { mapsAt, textAt, textsAt } from '../util/field-path.ts';
import type { JsonObject } from '../util/json.ts';

/** Whether the `ref` of `other` starts one of this source's value files or file parameters. */
export function refersTo(source: JsonObject, other: JsonObject): boolean {
  const ref = textAt(other, 'ref');
  const parameters = mapsAt(source, 'helm', 'fileParameters').map((it) => textAt(it, 'path'));
  const paths = [...textsAt(source, 'helm', 'valueFiles'), ...parameters];
  return ref !== '' && paths.some((path) => path.split('/')[0] === `$${ref}`);
}
