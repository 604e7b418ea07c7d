import type { JsonObject } from '../util/json.ts';

/** A string or a text block, after the name of its field or `local` if it has one. A call may stand between the two. */
const LITERAL = new RegExp(
  String.raw`(?:(?<![\w-])["']?([\w-]{1,80})["']? {0,8}(?:\+?:{1,3}|=)\s{0,80}(?:std\.\w{1,20}\()?)?` +
    String.raw`(?:@?(["'])((?:\\.|(?!\2)[^\\\n]){0,4096})\2|\|\|\|-?\n([^|]{1,4096})\|\|\|)`,
  'g',
);

/** The strings in Jsonnet code, each under its name. One that has none is under `fallback`. */
export function literalsIn(code: string, fallback = ''): JsonObject[] {
  return Array.from(code.matchAll(LITERAL), ([, name = fallback, , quoted, block]) => ({
    [name]: quoted?.replace(/\\(["'\\])/g, '$1') ?? block!.trim(),
  }));
}
