// Whether helm can print anything else for the same input, judged by the functions that the input calls.
import { gunzipSync } from 'node:zlib';
import { MIB } from '../../files/capacity.ts';
import { actionsIn, callOf, codeOf } from './actions.ts';

/** `random` output may differ between any two runs. `timed` output may agree now, and differ tomorrow. */
export type Stability = 'stable' | 'random' | 'timed';

/** Sprig's date functions take the present for any argument that is not a time. */
const TIMED = callOf('now|ago|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone|durationRound');
/** `keys` and `values` follow Go's order of maps, which is random. */
const RANDOM = callOf('rand[A-Z]\\w*|gen[A-Z]\\w*|uuidv\\d|shuffle|bcrypt|htpasswd|encryptAES|keys|values');
const MAX_UNPACKED = 100 * MIB;
const GZIP = '\u001f\u008b\b';

/** One chart's archive is the input of a run for each of its apps. */
const judged = new WeakMap<Uint8Array, Stability>();

/** `inputs` are all the files and arguments, because `tpl` can make a template of any of them. */
export function stabilityOf(inputs: readonly (Uint8Array | string)[]): Stability {
  const room = { bytes: MAX_UNPACKED };
  try {
    const all = inputs.map((input) => {
      if (typeof input === 'string') return stabilityOfTexts([input]);
      if (!judged.has(input)) judged.set(input, stabilityOfTexts(textsIn(Buffer.from(input), room)));
      return judged.get(input)!;
    });
    return all.includes('timed') ? 'timed' : all.includes('random') ? 'random' : 'stable';
  } catch {
    // An archive that cannot be searched may call anything.
    return 'timed';
  }
}

function stabilityOfTexts(texts: readonly string[]): Stability {
  const code = texts.flatMap(actionsIn).map(([action]) => codeOf(action));
  if (code.some((action) => TIMED.test(action))) return 'timed';
  return code.some((action) => RANDOM.test(action)) ? 'random' : 'stable';
}

/** A file's text, or that of an archive and of the archives in it, each of which follows a header's last zero. */
function textsIn(bytes: Buffer, room: { bytes: number }): string[] {
  if (bytes.toString('latin1', 0, GZIP.length) !== GZIP) return [bytes.toString('latin1')];
  const tar = gunzipSync(bytes, { maxOutputLength: room.bytes });
  room.bytes -= tar.length;
  const text = tar.toString('latin1');
  const inner = [...text.matchAll(new RegExp(`\0${GZIP}`, 'g'))];
  return [...text.split(/\0+/), ...inner.flatMap(({ index }) => textsIn(tar.subarray(index + 1), room))];
}
