// What helm and kustomize take without a word, although it is rarely meant.
import { SourceText } from '../../files/source-text.ts';
import { warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { emptyFile } from '../../kube/read.ts';
import { isFailedOutput } from '../../kube/resemblance.ts';
import { mergeConflicts } from '../../yaml/parse.ts';
import { readYaml } from '../../yaml/read.ts';
import { locationOf } from '../../yaml/sourced.ts';

export const PULL_LFS = 'run git lfs pull';

/** Spares most files a parse. */
const MAY_HOLD_SLIP = /(?:^|[:-] |[[{,]) *(?:&\S+ +)?!|\u00a0/m;

/**
 * A tag that is dropped, a non-breaking space that becomes part of a key, and with `repeats` a key whose first value is lost.
 * The line is left out: it may hold a secret.
 */
export function yamlSlips(source: SourceText, { repeats = false } = {}): Finding[] {
  if (!repeats && !MAY_HOLD_SLIP.test(source.text)) return [];
  return slipsAmong(readYaml(source, 'kubectl').findings, { repeats });
}

/** The same, for a text that has been parsed. */
export function slipsAmong(findings: readonly Finding[], { repeats }: { repeats: boolean }): Finding[] {
  return findings.map(withoutExcerpt).flatMap((finding): Finding | [] => {
    const { rule, message } = finding;
    if (rule === 'unknown-tag' || message.includes('non-breaking space')) return { ...finding, severity: 'warning' };
    return repeats && rule === 'duplicate-key' ? { ...finding, hint: 'merge the two; only the last counts' } : [];
  });
}

/** To helm, `404: Not Found` is a value like any other. */
export function valuesSlips(source: SourceText, options?: { repeats: boolean }): Finding[] {
  return isFailedOutput(source.text)
    ? [emptyFile(source.name, 'this values file holds an error message')]
    : yamlSlips(source, options);
}

/** What git leaves in a file that may hold anything else. The line is left out: it may hold a secret. */
export function dataSlips(name: string, bytes: Uint8Array): Finding[] {
  const text = Buffer.from(bytes).toString('latin1');
  if (text.startsWith('version https://git-lfs.')) {
    const message = 'this file is a Git LFS pointer, and the pointer is used as its content';
    return [warningAt({ file: name, line: 1, column: 1 }, 'reference', message, PULL_LFS)];
  }
  // Such a file may hold one marker by chance, so all three must be there as git writes them.
  const conflict = mergeConflicts(text).find(({ start }) => text.startsWith('<<<<<<< ', start));
  if (!conflict || ![/^={7}$/m, /^>{7} /m].every((marker) => marker.test(text.slice(conflict.start)))) return [];
  const { line } = new SourceText(name, text).locate(conflict.start);
  return [warningAt({ file: name, line, column: 1 }, 'reference', conflict.message, conflict.hint)];
}

/** The line is left out: it may hold a generator's secret. */
export function ignoredDocument(source: SourceText, tool: 'helm' | 'kustomize'): Finding[] {
  if (!source.text.includes('\n---')) return [];
  const [, second] = readYaml(source, 'kubectl').documents.filter(({ value }) => value !== null);
  if (!second) return [];
  const location = withoutExcerpt(locationOf(second));
  const message = `a second document starts here, and ${tool} reads only the first`;
  return [warningAt(location, tool, message, 'remove the --- above it')];
}
