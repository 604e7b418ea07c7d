// Whether helm can print anything else for the same input, judged by the functions that the input calls.
import { gunzipSync } from 'node:zlib';
import { MIB } from '../../files/capacity.ts';

/** `random` output may differ between any two runs. `timed` output may agree now, and differ tomorrow. */
export type Stability = 'stable' | 'random' | 'timed';

/** Sprig's date functions take the present for any argument that is not a time. */
const TIMED = callOf('now|ago|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone|durationRound');
/** `keys` and `values` follow Go's order of maps, which is random. */
const RANDOM = callOf('rand[A-Z]\\w*|gen[A-Z]\\w*|uuidv\\d|shuffle|bcrypt|htpasswd|encryptAES|keys|values');
const ACTION = /\{\{(?:-?\s*\/\*[^]*?\*\/|"[^"\\\n]*"|`[^`]*`|[^])*?(?:\}\}|$)/g;
/** Text with braces stays, since `tpl` may run it. */
const PROSE = /\/\*[^]*?\*\/(?=\s*-?\}\})|"[^"\\{}\n]*"/g;
const MAX_UNPACKED = 100 * MIB;

/** `inputs` are all the files and arguments, because `tpl` can make a template of any of them. */
export function stabilityOf(inputs: readonly (Uint8Array | string)[]): Stability {
  const texts = inputs.map(textOf);
  if (texts.includes(undefined)) return 'timed';
  const code = texts.flatMap((text) => text!.match(ACTION) ?? []).map((action) => action.replace(PROSE, '""'));
  if (code.some((action) => TIMED.test(action))) return 'timed';
  return code.some((action) => RANDOM.test(action)) ? 'random' : 'stable';
}

/** Not a field or a variable of that name. In a quoted value, a line break before it is written `\n`. */
function callOf(names: string): RegExp {
  return new RegExp(`(?<=[^\\w.$]|\\\\[nt])(?:${names})\\b`);
}

/** Undefined for an archive that cannot be searched: it is damaged, or holds another. */
function textOf(input: Uint8Array | string): string | undefined {
  if (typeof input === 'string') return input;
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes.toString('latin1');
  try {
    const tar = gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED }).toString('latin1');
    return tar.includes('\0\u001f\u008b\b') ? undefined : tar;
  } catch {
    return undefined;
  }
}
