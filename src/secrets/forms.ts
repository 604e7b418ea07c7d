// The ways in which other programs write a secret. escapes.ts has those that are undone in the text that is searched.
import { MIN_SECRET_LENGTH } from './search.ts';

/** A line of a longer secret is looked for by itself from this length. */
const MIN_LINE_LENGTH = 16;

export function formsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const lines = secret.includes('\n') ? secret.split('\n').map((it) => it.trim()) : [];
  const inYaml = [secret, secret.replace(/\r?\n\s*/g, ' '), ...lines.filter(({ length }) => length >= MIN_LINE_LENGTH)];
  const forms = new Set([
    inJson,
    // Go's encoding/json, and so Helm's toJson, also escapes these three.
    inJson.replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`),
    // In a query.
    secret.replaceAll(' ', '+'),
    // In YAML's blocks, whose indented lines the search reads as wrapped ones, and in its single quotes.
    ...inYaml,
    ...inYaml.map((it) => it.replaceAll("'", "''")),
    // As an Argo CD parameter gives it, and as helm's --set passes it on.
    secret.replaceAll('$', () => '$$'),
    secret.replace(/\\(.)/g, '$1'),
    otherNotationOf(secret),
  ]);
  return [...forms].filter(({ length }) => length >= MIN_SECRET_LENGTH);
}

/** helm reads a number as a float, and prints 81726351 as 8.1726351e+07. */
function otherNotationOf(text: string): string {
  if (/^\d\.\d+e\+\d\d$/.test(text)) return String(Number(text));
  if (!/^\d{7,21}$/.test(text)) return text;
  const exponential = Number(text).toExponential();
  return exponential.replace(/\+(\d)$/, '+0$1');
}
