// One changed field, as the lines that every format shows.
import { diffArrays } from 'diff';
import type { Change, FieldChange } from '../../diff/change.ts';
import { sharedEnds } from '../../diff/shared-ends.ts';
import { certificateLine, certificatesIn } from '../../kube/certificate-summary.ts';
import { isEqual, isObject, mapsIn, type Json, type JsonObject } from '../../util/json.ts';
import { writeJson } from '../../yaml/json-text.ts';
import { quote, unicodeEscape } from '../../yaml/quote.ts';
import { writeYaml } from '../../yaml/write.ts';
import { count } from '../style.ts';

export interface Line {
  /** Removed, added, the same on both sides, or a note about omitted lines. */
  sign: '-' | '+' | ' ' | '…';
  text: string;
}

export interface FieldView {
  path: string;
  /** What the lines cannot show, or nothing. */
  remark: string;
  lines: Line[];
}

const SECRET_CHANGED = 'changed where a secret is hidden';
const CONTEXT_LINES = 2;
const CONTEXT_CHARACTERS = 40;
const LONG_LINE = 200;
/** Aligning costs the square of the edits. Past this many, one text is shown as replaced by the other. */
const MOST_EDITS = 500;

export function viewField({ path, from, to, hidden, presence, secretChanged }: FieldChange): FieldView {
  if (hidden) return { path, remark: `${presence ?? 'changed'} (value hidden)`, lines: [] };
  const [before, after] = sidesOf(from, to);
  const lines = alignLines(before, after);
  if (lines.some(({ sign }) => sign !== ' '))
    return { path, remark: secretChanged ? `also ${SECRET_CHANGED}` : '', lines: withLittleContext(lines) };
  if (isEqual(from, to)) return { path, remark: SECRET_CHANGED, lines: [] };
  if (certificatesIn(from).length > 0) return { path, remark: 'the same certificates, written differently', lines: [] };
  // The sides differ in what their lines do not show, such as a tab and the arrow that stands for one.
  return { path, remark: '', lines: alignLines(...aroundDifference(writeJson(from!), writeJson(to!))) };
}

/** A whole object, without what its heading says. The metadata comes last, so that a cut keeps what the object does. */
export function viewContent({ action, content, fields }: Change): Line[] {
  // One that replaces another is shown by how it differs.
  if (!content || fields.length > 0) return [];
  const { apiVersion, kind, metadata, ...body } = content;
  const { name: _name, namespace: _namespace, ...labels } = metadata;
  const parts = [
    ...(Object.keys(body).length > 0 ? [kind === 'CustomResourceDefinition' ? withoutSchemas(body) : body] : []),
    ...(Object.keys(labels).length > 0 ? [{ metadata: labels }] : []),
  ];
  if (parts.length === 0) return [];
  const sign = action === 'delete' ? '-' : '+';
  return [{ apiVersion }, ...parts]
    .flatMap((part) => yamlLines(withCertificatesNamed(part)))
    .map((text) => ({ sign, text }));
}

/** A CRD's schemas run to thousands of lines. */
function withoutSchemas(crd: JsonObject): JsonObject {
  if (!isObject(crd.spec)) return crd;
  const versions = mapsIn(crd.spec.versions).map((it) => (it.schema ? { ...it, schema: '(not shown)' } : it));
  return { ...crd, spec: { ...crd.spec, versions } };
}

/** At most about `most` lines, and then how many more there are. */
export function firstLines(lines: readonly Line[], most: number): readonly Line[] {
  if (lines.length <= most + CONTEXT_LINES) return lines;
  return [...lines.slice(0, most), { sign: '…', text: `${lines.length - most} more lines, which -o html shows` }];
}

function sidesOf(from: Json | undefined, to: Json | undefined): [string[], string[]] {
  const isText = [from, to].some((side) => typeof side === 'string' && side.trimEnd().includes('\n'));
  const areStrings = [from, to].every((side) => side === undefined || typeof side === 'string');
  const endsDiffer = typeof from === 'string' && typeof to === 'string' && from.endsWith('\n') !== to.endsWith('\n');
  const linesOf = (value: Json | undefined): string[] => {
    if (value === undefined) return [];
    const certificates = certificatesOf(value);
    if (certificates.length > 0) return certificates;
    if (typeof value !== 'string') return yamlLines(withCertificatesNamed(value));
    if (isText && areStrings && value !== '') return textLines(value, endsDiffer);
    return value.includes('\n') ? [showInvisible(quote(value))] : yamlLines(value);
  };
  const [before, after] = [linesOf(from), linesOf(to)];
  return before.length === 1 && after.length === 1 ? aroundDifference(before[0]!, after[0]!) : [before, after];
}

/** Only a value that is certificates and nothing else: a change beside them must not go unseen. */
function certificatesOf(value: Json): string[] {
  if (typeof value !== 'string' || !/^(?:\s*-----BEGIN|LS0tLS1CRUdJTi)/.test(value)) return [];
  const pem = value.startsWith('LS0t') ? Buffer.from(value, 'base64').toString() : value;
  const rest = pem.replace(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g, '');
  return rest.trim() === '' ? certificatesIn(value).map(certificateLine) : [];
}

function withCertificatesNamed(value: Json): Json {
  if (Array.isArray(value)) return value.map(withCertificatesNamed);
  if (typeof value !== 'object' || value === null) return certificatesOf(value).join('\n') || value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withCertificatesNamed(child)]));
}

/** YAML quotes what could be taken for another type. As a list's item, a string has quotes only if it needs them. */
function yamlLines(value: Json): string[] {
  const yaml = typeof value === 'string' ? writeYaml([value]).slice(2) : writeYaml(value);
  return yaml.slice(0, -1).split('\n').map(showInvisible);
}

function textLines(text: string, showEnd: boolean): string[] {
  const lines = text.replace(/\n$/, '').split('\n').map(showInvisible);
  return showEnd && !text.endsWith('\n') ? [...lines, '\\ no line break at the end'] : lines;
}

/** Tabs, spaces at the end of a line, and characters that look like a space or like nothing. */
function showInvisible(line: string): string {
  const shown = line
    .replace(/(?! )[\p{Zs}\u00ad\u200b\u2060\ufeff]/gu, unicodeEscape)
    .replaceAll('\t', '→')
    .replaceAll('\r', '\\r');
  return shown.trimEnd().padEnd(shown.length, '·');
}

/** Two long lines, without most of their common prefix and suffix. */
function aroundDifference(before: string, after: string): [string[], string[]] {
  if (Math.min(before.length, after.length) <= LONG_LINE || before === after) return [[before], [after]];
  const sides = [Array.from(before), Array.from(after)] as const;
  const [start, end] = sharedEnds(...sides).map((shared) => Math.max(0, shared - CONTEXT_CHARACTERS));
  const cut = (side: string[]): string[] => [
    (start ? '…' : '') + side.slice(start, side.length - end!).join('') + (end ? '…' : ''),
  ];
  return [cut(sides[0]), cut(sides[1])];
}

function alignLines(before: string[], after: string[]): Line[] {
  const signed = (sign: Line['sign'], texts: string[]): Line[] => texts.map((text) => ({ sign, text }));
  const [start, end] = sharedEnds(before, after);
  const [old, fresh] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
  const edits = diffArrays(old, fresh, { maxEditLength: MOST_EDITS });
  const middle = edits?.flatMap(({ added, removed, value }) => signed(added ? '+' : removed ? '-' : ' ', value));
  return [
    ...signed(' ', before.slice(0, start)),
    ...(middle ?? [...signed('-', old), ...signed('+', fresh)]),
    ...signed(' ', before.slice(before.length - end)),
  ];
}

function withLittleContext(lines: Line[]): Line[] {
  const isNearChange = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(({ sign }) => sign !== ' ');
  const shown: Line[] = [];
  for (let index = 0; index < lines.length;) {
    let next = index;
    while (next < lines.length && !isNearChange(next)) next++;
    const gap = next - index;
    shown.push(gap > 1 ? { sign: '…', text: count(gap, 'unchanged line') } : lines[index]!);
    index += Math.max(1, gap);
  }
  return shown;
}
