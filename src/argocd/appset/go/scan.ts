import { NoAnswerError, Unsupported } from '../../../util/errors.ts';
import { ESCAPES } from './print.ts';

/** Text to print, or the tokens between `{{` and `}}`. A run of white space is the token " ". */
export type Piece = string | string[];

const SPACE = ' \t\r\n';
const OPENING = /\{\{(-[ \t\r\n])?(\/\*.*?\*\/)?/sy;
const CLOSING = /([ \t\r\n]+-)?\}\}/y;
const TOKEN =
  /[ \t\r\n]+|"(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\\n])+'|:=|[=|(),]|[-+]?\.?\d(?:[eE][-+]|[\w.])*|[$.][\p{L}\p{Nd}_]*|[\p{L}\p{Nd}_]+/uy;

/** Cuts a template into pieces. Comments are dropped, and trim markers are applied. */
export function scan(template: string): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(template);
    at += match?.[0].length ?? 0;
    return match;
  };

  for (let start = template.indexOf('{{'); start >= 0; start = template.indexOf('{{', at)) {
    const textStart = at;
    at = start;
    const [, trimsBefore, comment] = take(OPENING)!;
    if (trimsBefore) while (start > textStart && SPACE.includes(template[start - 1]!)) start--;
    pieces.push(template.slice(textStart, start));

    const tokens: string[] = [];
    let closing = take(CLOSING);
    for (; !closing; closing = take(CLOSING)) {
      if (comment) throw new NoAnswerError('a comment must end at }}');
      const token = take(TOKEN)?.[0];
      if (!token)
        throw new NoAnswerError(at < template.length ? `unexpected ${template[at]} after {{` : '{{ is never closed');
      tokens.push(SPACE.includes(token[0]!) ? ' ' : token);
    }
    if (!comment) pieces.push(tokens);
    if (closing[1]) take(/[ \t\r\n]*/y);
  }
  return [...pieces, template.slice(at)];
}

/** The value of a token that is a string, a number or a boolean. */
export function constantOf(token: string): string | bigint | number | boolean | undefined {
  if (token === 'true' || token === 'false') return token === 'true';
  if (token.startsWith('`')) return token.slice(1, -1).replaceAll('\r', '');
  if (token.startsWith('"')) return token.slice(1, -1).replace(/\\(x[0-7][\da-fA-F]|u[\da-fA-F]{4}|.)/g, unescaped);
  if (/^[-+]?(0|[1-9]\d{0,17})$/.test(token)) return BigInt(token);
  if (/^[-+]?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]?\d{1,2})?$/i.test(token)) return Number(token);
  if (/^('|[-+]?\.?\d)/.test(token)) throw new Unsupported(`keelson does not read the template constant ${token}`);
  return undefined;
}

function unescaped(escape: string, code: string): string {
  if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
  const character = ESCAPES.characters[ESCAPES.letters.indexOf(code)];
  if (character) return character;
  if (/[xU0-3]/.test(code)) throw new Unsupported(`keelson does not read the escape ${escape} in a template`);
  throw new NoAnswerError(`${escape} is not an escape in a Go string`);
}
