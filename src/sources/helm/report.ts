import { SourceText } from '../../files/source-text.ts';
import { isError, type Finding } from '../../findings/finding.ts';
import { HIDDEN, Masker } from '../../secrets/masker.ts';
import { isSuspectName, suspectsIn } from '../../secrets/suspects.ts';
import { isObject, type Json } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { readYaml } from '../../yaml/read.ts';
import type { Span } from '../../yaml/sourced.ts';
import { errorIn, failureAt, type Origin } from '../tool/output.ts';
import { templateFile, textOf, type Chart } from './chart.ts';
import { suspectsInChart } from './secrets.ts';

const TEMPLATE_POSITION = /([\w.-]+\/(?:[\w.-]+\/)*?templates\/[^\s:"()]+):(\d+)/g;
/** The line number in this error is one of the rendered output, not of the template. */
const UNPARSABLE = /YAML parse error on (\S+):/;
const HOLDS_SECRET = /kind\W+\w*Secret\b|stringData/;
const TPL_INPUT = /(?<=\b(?:tpl function execution for|cannot parse template) ")(?:[^"\\]|\\.)*/g;
const MAX_QUOTED = 120;

interface HelmFailure {
  stderr: string;
  /** What `helm template --debug` printed. */
  printed: string;
  /** Those that it was given. */
  values: Json;
}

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

export function isUnparsable(stderr: string): boolean {
  return UNPARSABLE.test(stderr);
}

/** Knows what may be secret among a chart's defaults, its files and the `values` that it is given. */
export function suspectsOf(chart: Chart, values: Json): Masker {
  const suspects = new Masker();
  const named = [...suspectsIn(values), ...suspectsInChart(chart)];
  // A chart may print one line of a value, or decode it.
  suspects.addValue(named.flatMap((it) => [it, ...it.split('\n'), ...decodedText(it)]));
  return suspects;
}

function decodedText(base64: string): string[] {
  const text = Buffer.from(base64, 'base64').toString('latin1');
  return /^[ -~\s]+$/.test(text) ? [text, ...text.split('\n')] : [];
}

/** helm's error, at the innermost template line that it names, or at the line whose output does not parse. */
export function helmFailure({ stderr, printed, values }: HelmFailure, chart: Chart, at: Span, masker: Masker): Finding {
  const message = errorIn(stderr).replace(/\s*Use --debug flag.*/, '');
  const suspects = suspectsOf(chart, values);
  const mask = (text: string): string => suspects.text(masker.text(text));
  const unparsable = UNPARSABLE.exec(message)?.[1];
  if (unparsable === undefined) {
    const places = [...message.matchAll(TEMPLATE_POSITION)].flatMap(([, name, line]) => {
      const source = templateNamed(chart, name!);
      return source ? lineOf(source, Number(line)) : [];
    });
    return failureAt(places.at(-1) ?? at, 'helm', withoutTplInput(mask(message)));
  }

  const broken = brokenDocument(printed, unparsable, suspects);
  const template = templateNamed(chart, unparsable);
  const place = template ? lineOf(template, broken ? lineThatWrote(broken.lines.at(-1)!, template) : 1) : at;
  if (!broken) return failureAt(place, 'helm', mask(message));
  // What comes before a line may show that it is part of a secret, as in a private key.
  const shown = mask(broken.lines.join('\n')).split('\n').slice(-2);
  // A variable's name stands on the line above its value.
  const isSecret = broken.isSecret || broken.lines.slice(-3).some((it) => /\bname:/.test(it) && namesSecret(it));
  const quoted = shown.map((line) => quote(line, isSecret));
  const finding = failureAt(place, 'helm', mask(message).replace(/ line \d+:/, ''));
  return { ...finding, message: `${finding.message}; the chart printed ${quoted.join(' and then ')}` };
}

/** `tpl` quotes all that it was given, which may be a whole file for a Secret. A hidden part stays marked, so that `failureAt` hides the cause too. */
export function withoutTplInput(message: string): string {
  return message.replace(TPL_INPUT, (input) => {
    if (!input.includes('\\n') && !namesSecret(input)) return input;
    return input.includes(HIDDEN) ? HIDDEN : '…';
  });
}

/** The template's document that does not parse, down to the line at fault. `masker` learns the other documents' secrets. */
function brokenDocument(
  printed: string,
  template: string,
  masker: Masker,
): { lines: string[]; isSecret: boolean } | undefined {
  let broken: ReturnType<typeof brokenDocument>;
  let source: string | undefined;
  // helm also parts documents at the dashes of a PEM block that is not indented.
  let isSecret = false;
  for (const part of printed.split(/^---.*\n?/m)) {
    const [comment = '', name] = /^# Source: (.+)\n/.exec(part) ?? [];
    const text = part.slice(comment.length).trimEnd();
    isSecret = HOLDS_SECRET.test(text) || (isSecret && (name ?? source) === source && !/^kind:/m.test(text));
    source = name ?? source;
    const { documents, findings } = readYaml(new SourceText('', text), 'kubectl');
    for (const { value } of documents) if (isObject(value)) masker.addObject(value);
    const fault = findings.find(isError);
    if (!fault || source !== template) continue;
    const lines = text.split('\n', fault.line).filter((line) => line.trim() !== '');
    if (lines.length > 0) broken ??= { lines, isSecret };
  }
  return broken;
}

/** The one line of the template that starts as the printed one does, up to its first action; or else the first. */
function lineThatWrote(printed: string, template: SourceText): number {
  const fits = template.text.split('\n').flatMap((line, index) => {
    const [start = '', action] = line.split('{{');
    const isFit = action === undefined ? line === printed : start.trim() !== '' && printed.startsWith(start);
    return isFit ? index + 1 : [];
  });
  return fits.length === 1 ? fits[0]! : 1;
}

/** Of a line that may hold a secret, only the indentation and the key are shown. */
function quote(line: string, isInSecret: boolean): string {
  const [start = ''] = /^\s*(?:- )?(?:[\w.-]+:(?: |$))?/.exec(line)!;
  const isSecret = isInSecret || namesSecret(line);
  const shown = isSecret && start !== line ? start + HIDDEN : line;
  return `\`${shown.length > MAX_QUOTED ? `${shown.slice(0, MAX_QUOTED)}…` : shown}\``;
}

function namesSecret(text: string): boolean {
  return /authorization/i.test(text) || text.split(/[^\w-]+/).some(isSuspectName);
}

/** Undefined unless somebody can edit it. */
function templateNamed(top: Chart, name: string): SourceText | undefined {
  const { chart, file } = templateFile(top, name);
  if (chart.isPacked || !chart.files.has(file)) return undefined;
  return new SourceText(chart.folder.tree.display(file), textOf(chart, file));
}

function lineOf(source: SourceText, line: number): Span {
  const lines = source.text.split('\n', line);
  const start = lines.slice(0, -1).reduce((sum, { length }) => sum + length + 1, 0);
  return { source, start, end: start + (lines.at(-1)?.length ?? 0) };
}
