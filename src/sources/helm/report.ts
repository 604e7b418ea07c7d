import { SourceText } from '../../files/source-text.ts';
import type { Finding } from '../../findings/finding.ts';
import { Masker } from '../../secrets/masker.ts';
import { isObject, type Json } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import type { Span } from '../../yaml/sourced.ts';
import { errorIn, failureAt, type Origin } from '../tool/output.ts';
import { fileNamed, type Chart } from './chart.ts';

const TEMPLATE_POSITION = /([\w.-]+\/(?:[\w.-]+\/)*?templates\/[^\s:"()]+):(\d+)/g;
/** The line number in this error is one of the rendered output, not of the template. */
const UNPARSABLE = /YAML parse error on (\S+):/;
const SECRET_NAME = /passw|secret|token|credential|key$/i;

/** Places an object in its template: at the line that states its kind, or else at the top. */
export function templateOrigin(chart: Chart, fallback: Span): Origin {
  const cachedTemplate = memoised((name: string) => templateNamed(chart, name));
  return (name = '', kind) => {
    const source = cachedTemplate(name);
    if (!source) return fallback;
    const statement = `kind: ${kind}`;
    const start = `\n${source.text}`.indexOf(`\n${statement}\n`);
    return start < 0 ? lineOf(source, 1) : { source, start, end: start + statement.length };
  };
}

/** helm's error, at the innermost template line that it names. `values` are those that it was given. */
export function helmFailure(stderr: string, chart: Chart, values: Json, at: Span, masker: Masker): Finding {
  const message = errorIn(stderr).replace(/\s*Use --debug flag.*/, '');
  const places = [...message.matchAll(TEMPLATE_POSITION)].flatMap(([, name, line]) => {
    const source = templateNamed(chart, name!);
    return source ? lineOf(source, Number(line)) : [];
  });
  const unparsable = templateNamed(chart, UNPARSABLE.exec(message)?.[1] ?? '');
  const place = unparsable ? lineOf(unparsable, 1) : (places.at(-1) ?? at);
  const suspects = new Masker();
  suspects.addValue(likelySecrets(values));
  return failureAt(place, 'helm', suspects.text(masker.text(message)));
}

/** A failed chart has rendered no Secret that shows which values to mask, so guess from their names. */
function likelySecrets(value: Json): Json[] {
  if (Array.isArray(value)) return value.flatMap(likelySecrets);
  if (!isObject(value)) return [];
  if (typeof value.name === 'string' && SECRET_NAME.test(value.name)) return [value.value ?? null];
  return Object.entries(value).flatMap(([name, child]) => (SECRET_NAME.test(name) ? [child] : likelySecrets(child)));
}

function templateNamed(chart: Chart, name: string): SourceText | undefined {
  const place = fileNamed(chart, name);
  // helm accepts invalid UTF-8, so this must too.
  const text = place && Buffer.from(place.tree.readBytes(place.path)).toString().replaceAll('\r\n', '\n');
  return place && new SourceText(place.tree.display(place.path), text!);
}

function lineOf(source: SourceText, line: number): Span {
  const lines = source.text.split('\n', line);
  const start = lines.slice(0, -1).reduce((sum, { length }) => sum + length + 1, 0);
  return { source, start, end: start + (lines.at(-1)?.length ?? 0) };
}
