import { isUtf8 } from 'node:buffer';
import type { Json } from '../../util/json.ts';
import { writeJson } from '../../yaml/json-text.ts';
import { KEEP_THE_ZERO, numbersEndingInZero } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import { errorIn } from '../error.ts';
import type { Arguments } from './arguments.ts';
import { helper, Lazy, type Helper } from './helper.ts';

const crypto = new Lazy(() => import('node:crypto'));

export const encodingHelpers: Record<string, Helper> = {
  toBase64: helper('text', (args) => Buffer.from(args.text(0)).toString('base64')),
  fromBase64: helper('text', (args) => args.parsed(0, 'a UTF-8 text in base64', fromBase64)),
  urlEncode: helper('text', (args) => urlEncode(args.text(0))),
  toJson: helper('value [indent]', (args) => writeJson(data(args), args.count === 2 ? Math.min(args.size(1), 8) : 0)),
  toYaml: helper('value', (args) => writeYaml(data(args))),
  checksum: helper('value…', checksum, { needs: crypto }),
};

function data(args: Arguments): Json {
  const node = args.deep(0);
  if (!node) throw args.wrongType(0, node, 'a value');
  const [number] = numbersEndingInZero(node);
  if (number)
    throw errorIn(
      number,
      'number-as-text',
      `${args.call.name} would print this number without its last zero`,
      KEEP_THE_ZERO,
    );
  return node.value;
}

/** Node skips what is not base64, so the result is encoded again to see whether anything was lost. */
function fromBase64(text: string): string | undefined {
  const encoded = text.replace(/[\r\n]/g, '');
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded && isUtf8(bytes) ? bytes.toString() : undefined;
}

/** Leaves only RFC 3986's unreserved characters, so the result is safe in any part of a URL. */
function urlEncode(text: string): string {
  const escape = (run: string): string => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&');
  return text.replace(/[^\w.~-]+/g, escape);
}

/** One string is hashed as it is, like `sha256sum`; anything else as its JSON. */
function checksum(args: Arguments): string {
  const values = args.all((index) => args.deep(index)?.value ?? null);
  const value = values.length === 1 ? values[0]! : values;
  const text = typeof value === 'string' ? value : writeJson(value);
  return crypto.module.createHash('sha256').update(text).digest('hex');
}
