// A program's error may print any value that it has computed.
import { credentialsOnLines } from '../../secrets/credentials-in-text.ts';
import { literalsIn } from '../../secrets/jsonnet.ts';
import { HIDDEN, Masker } from '../../secrets/masker.ts';
import { readsAsName, suspectsIn } from '../../secrets/suspects.ts';

export type NamedBytes = [name: string, bytes: Uint8Array];

/** A syntax error quotes the token that it did not expect. */
const QUOTED_STRING = /(\((?:VERBATIM_)?STRING_\w+, )"[^]*"\)/;
/** An object or a list, a word that may have lost its quotes, and the text that a function could not decode. */
const QUOTED_VALUE =
  /(?:[{[](?: ?"|$)|\[[\w., -]{1,80}"|"[^"]{1,256}": ").*|(?<=Unknown variable: |last read: |base64 encoded string ).*/;
/** A line of the stack trace. Any other line after the first is the rest of the program's own message. */
const PLACE = /^\t\S.*:\(?\d+:\d+/;
const CODE_FILE = /\.(jsonnet|libsonnet)$/;

/** Keeps the error and the innermost place. go-jsonnet also quotes the code, which may hold a secret. */
export function withoutSecrets(
  message: string,
  files: readonly NamedBytes[],
  variables: readonly { name: string; value: string }[],
  masker: Masker,
): string {
  const suspects = new Masker();
  for (const { name, value } of variables) suspects.addValue(suspectsIn([{ name, value }, literalsIn(value, name)]));
  for (const [name, bytes] of files) {
    const text = Buffer.from(bytes).toString();
    suspects.addValue([credentialsOnLines(text), suspectsIn([literalsIn(text), CODE_FILE.test(name) ? '' : text])]);
    // Only the first line of a message is kept.
    const [first = '', second] = text.trim().split('\n', 2);
    if (!CODE_FILE.test(name) && (second === undefined || !readsAsName(first))) suspects.addValue(first);
  }
  const [error = '', ...rest] = message
    .replace(/(?<![\w.])\.\//g, '')
    .replace(QUOTED_STRING, `$1${HIDDEN})`)
    .split('\n');
  const at = rest.findIndex((line) => PLACE.test(line));
  const lines = [error, ...(at > 0 ? ['…'] : []), rest[at] ?? ''];
  return suspects.text(masker.text(lines.map((it) => it.replace(QUOTED_VALUE, HIDDEN)).join(' ')));
}
