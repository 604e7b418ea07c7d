import { didYouMean } from '../../util/suggest.ts';
import { certificateHelpers } from './certificates.ts';
import { encodingHelpers } from './encoding.ts';
import type { Helper } from './helper.ts';
import { listHelpers } from './lists.ts';
import { logicHelpers } from './logic.ts';
import { mapHelpers } from './maps.ts';
import { networkHelpers } from './network.ts';
import { numberHelpers } from './numbers.ts';
import { textHelpers } from './text.ts';
import { versionHelpers } from './versions.ts';

export const HELPERS: ReadonlyMap<string, Helper> = new Map(
  Object.entries({
    ...logicHelpers,
    ...numberHelpers,
    ...textHelpers,
    ...listHelpers,
    ...mapHelpers,
    ...encodingHelpers,
    ...certificateHelpers,
    ...versionHelpers,
    ...networkHelpers,
  }),
);

const NOT_NEEDED = 'leave it out: a value is inserted after the YAML is parsed, so it needs no quoting or indenting';

/** What someone who knows Helm will try first. */
const FROM_HELM = new Map([
  ['quote', 'write "{{value}}" in quotes to make it a string'],
  ['indent', NOT_NEEDED],
  ['nindent', NOT_NEEDED],
  ['include', 'call a partial on a line of its own: {{> name}}'],
  ['printf', 'write the values beside the text, or use (text a "-" b)'],
  ['required', 'require it in the schema, or write (default value (fail "message"))'],
  ['ternary', 'write (if condition then else)'],
  ['coalesce', 'write (default a b c)'],
  ['b64enc', 'did you mean toBase64?'],
  ['b64dec', 'did you mean fromBase64?'],
  ['sha256sum', 'did you mean checksum?'],
  ['trunc', 'did you mean truncate?'],
  ['len', 'did you mean length?'],
  ['semverCompare', 'did you mean versionAtLeast?'],
]);

export function hintForUnknownHelper(name: string): string {
  return FROM_HELM.get(name) ?? didYouMean(name, HELPERS.keys()) ?? 'if this is meant as text, a literal {{ is \\{{';
}
