// YAML held as text may hold more, as a manifest in `extraObjects` in an Application's `helm.values`.
import { SourceText } from '../files/source-text.ts';
import { isError } from '../findings/finding.ts';
import { stringsIn, type Json } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';

const MAX_DEPTH = 5;
const COMMENT_LINES = /^(?:[ \t]*#.*(?:\r?\n|$)){2,1000}/gm;
const STARTS_ENTRY = /^\s*(?:- |[\w./-]+:(?:\s|$))/;

export interface YamlText {
  text: string;
  /** Its maps and lists, as far as they parse. */
  documents: Json[];
  /** It is broken, repeats a key or is a template, so `documents` may lack something. */
  isPartial: boolean;
}

/** The text and the texts nested in it, if they match `wanted`. Each is parsed once, however many aliases repeat it. */
export function nestedYaml(outermost: string, wanted: RegExp): YamlText[] {
  if (!wanted.test(outermost)) return [];
  const depths = new Map([[outermost, 1]]);
  const found: YamlText[] = [];
  for (const [text, depth] of depths) {
    const read = readYaml(new SourceText('', text), 'kubectl');
    const documents = read.documents.map(({ value }) => value).filter((it) => typeof it === 'object' && it !== null);
    const isLossy = read.findings.some((it) => isError(it) || it.rule === 'duplicate-key');
    found.push({ text, documents, isPartial: isLossy || text.includes('{{') });
    for (const inner of depth < MAX_DEPTH ? stringsIn(documents) : [])
      if (!depths.has(inner) && wanted.test(inner)) depths.set(inner, depth + 1);
  }
  return found;
}

/** The YAML of several lines that comments hold, without the prose around it. */
export function commentedOut(text: string): Json[] {
  return (text.match(COMMENT_LINES) ?? []).flatMap((block) => {
    const lines = block.split('\n').map((line) => line.replace(/#+/, ''));
    const written = lines.filter((line) => STARTS_ENTRY.test(line));
    return written.length > 1 ? documentsIn(written.join('\n')) : [];
  });
}

export function documentsIn(text: string): Json[] {
  return readYaml(new SourceText('', text), 'kubectl').documents.map(({ value }) => value);
}
