// YAML held as text may hold more, as a manifest in `extraObjects` in an Application's `helm.values`.
import { SourceText } from '../files/source-text.ts';
import { isError } from '../findings/finding.ts';
import { stringsIn, type Json } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';

const MAX_DEPTH = 5;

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

export function documentsIn(text: string): Json[] {
  return readYaml(new SourceText('', text), 'kubectl').documents.map(({ value }) => value);
}
