// What helm, kustomize and Argo CD take without a word, although it is rarely meant.
// There is a function for each kind of content, and it makes every check that its caller does not turn off.
// No finding quotes its line, which may hold a secret.
import { posix } from 'node:path';
import { SourceText } from '../files/source-text.ts';
import { isError, warningAt, withoutExcerpt, type Finding } from '../findings/finding.ts';
import { mergeConflicts } from '../yaml/parse.ts';
import { readYaml } from '../yaml/read.ts';
import { entriesOf, itemsOf, locationOf, type Sourced, type Span } from '../yaml/sourced.ts';
import { isErrorReply } from './error-reply.ts';
import { emptyFile, isManifestFileName } from './read.ts';
import { hasLostValues, isCutShort, isFailedOutput, isLfsPointer, isLocked } from './resemblance.ts';
import { ciphertextInFile } from './sops.ts';

export const PULL_LFS = 'run git lfs pull';

/** Spares most files a parse. */
const MAY_HOLD_SLIP = /(?:^|[:-] |[[{,]) *(?:&\S+ +)?!|[\u00a0\u200b\u2060\ufeff]/m;
/** Spaces of no width, and the byte-order mark of a file that was joined to another. */
const INVISIBLE = /[\u200b\u2060\ufeff]/;
const PASTES_YAML = /\{\{[^{}]*\b(toYaml|n?indent)\b/;
/** What a web server is to send, as `404.json` and `errors/default.txt` are. */
const ERROR_PAGE_NAME =
  /error|not.?found|denied|forbidden|reject|unauthori[sz]ed|response|default|mock|(?<![a-z\d])[45][\dx]{2}(?![a-z\d])|\.html?$/i;

/** YAML or JSON, such as a patch. To the tools, `404: Not Found` is a map like any other. */
export function yamlSlips(source: SourceText, { mayBeEmpty = false, mayRepeat = false } = {}): Finding[] {
  if (!mayBeEmpty && isCutShort(source.text)) return [emptyFile(source.name, 'this file is empty')];
  if (isFailedOutput(source.text)) return [failedOutput(source)];
  return parsingSlips(source, mayRepeat);
}

function parsingSlips(source: SourceText, mayRepeat: boolean): Finding[] {
  if (mayRepeat && !MAY_HOLD_SLIP.test(source.text) && !mayEndEarly(source.text)) return [];
  const { documents, findings } = readYaml(source, 'kubectl');
  const error = findings.find(isError);
  return [
    ...slipsAmong(findings).filter(({ rule }) => !mayRepeat || rule !== 'duplicate-key'),
    ...(error ? unreadRest(error, source) : unreadValue(documents)),
    ...(INVISIBLE.test(source.text) ? documents.flatMap(invisibleInKeys) : []),
  ];
}

function invisibleInKeys(node: Sourced): Finding[] {
  const inEntries = [...entriesOf(node)].flatMap(([name, entry]) => {
    const { source, start } = entry.key;
    // keelson's parser drops a mark that follows a document's comments. The tools drop one only at its very start.
    const mark = /(?<!^|^---\n|\n---\n)\ufeff$/.exec(source.text.slice(Math.max(0, start - 6), start))?.[0] ?? '';
    const code = INVISIBLE.exec(mark + name)?.[0]
      .charCodeAt(0)
      .toString(16)
      .toUpperCase();
    if (!code) return invisibleInKeys(entry.node);
    const message = `this key holds the invisible character U+${code}, which makes it another key`;
    return warningAt(withoutExcerpt(locationOf(entry.key)), 'yaml-syntax', message, 'type the key again');
  });
  return [...inEntries, ...itemsOf(node).flatMap(invisibleInKeys)];
}

/** The tools stop where a document's top value ends. Only a map at the left margin takes in all that follows, or fails. */
function mayEndEarly(text: string): boolean {
  const firstLines = text.split(/^---/m).flatMap((document) => /^[ \t]*[^\s#].*/m.exec(document)?.[0] ?? []);
  return /^(\.\.\.|%)/m.test(text) || firstLines.some((line) => !/^\w[\w./-]*:(\s|$)/.test(line));
}

/** The tool has taken a file that does not parse. The parser's own words are left out, since they may quote a value. */
function unreadRest(error: Finding, { text }: SourceText): Finding[] {
  if (slipsAmong([error]).length > 0) return [];
  const { file, line, column } = error;
  const { message, hint } = mergeConflicts(text)[0] ?? {
    message: 'this cannot be read as YAML, so what follows may be dropped',
    hint: 'start the first key and every other top-level one in the same column, with no {} or ... between them',
  };
  return [warningAt({ file, line, column }, 'yaml-syntax', message, hint)];
}

/** kubectl reads JSON values in a row, but the tools only the first. A list, such as a JSON patch, has one document. */
function unreadValue(documents: readonly Sourced[]): Finding[] {
  const [first, second] = documents.filter(({ value }) => value !== null);
  if (!first || !second) return [];
  const isList = Array.isArray(first.value);
  if (!isList && first.source.text.includes('\n---')) return [];
  const message = 'a second document starts here, and only the first is read';
  const hint = isList ? 'join the two lists' : 'join the two, or put --- between them';
  return [warningAt(withoutExcerpt(locationOf(second)), 'yaml-syntax', message, hint)];
}

/** Values that are given to a chart. */
export function valuesSlips(source: SourceText): Finding[] {
  if (hasLostValues(source.text))
    return [{ ...emptyFile(source.name, 'this values file is empty'), hint: 'if it sets nothing, write {}' }];
  return [...yamlSlips(source, { mayBeEmpty: true }), ...ciphertextInFile(source)];
}

/** YAML that another file holds as text. A template that pastes overrides below defaults repeats keys on purpose. */
export function inlineSlips(text: string, at: Span, name: string): Finding[] {
  return parsingSlips(new SourceText('', text), PASTES_YAML.test(at.source.text)).map((it) => movedTo(at, name, it));
}

/** A file that may hold anything, so only its name tells whether a web page or a sentence is out of place. */
export function dataSlips(name: string, content: Uint8Array | string, { mayBeEmpty = false } = {}): Finding[] {
  const text = typeof content === 'string' ? content : Buffer.from(content).toString('latin1');
  if (!/[^\0- ]/.test(text)) return mayBeEmpty ? [] : [emptyFile(name, 'this file is empty')];
  if (isLocked(text)) return [lockedFile(name)];
  const source = new SourceText(name, text);
  const isFailed = isManifestFileName(name) ? isFailedOutput(text) : isErrorReply(text);
  const isErrorPage = ERROR_PAGE_NAME.test(posix.join(posix.basename(posix.dirname(name)), posix.basename(name)));
  if (isLfsPointer(text) || (isFailed && !isErrorPage)) return [failedOutput(source)];
  // Such a file may hold one marker by chance, so all three must be there as git writes them.
  const conflict = mergeConflicts(text).find(({ start }) => text.startsWith('<<<<<<< ', start));
  if (!conflict || ![/^={7}$/m, /^>{7} /m].every((marker) => marker.test(text.slice(conflict.start)))) return [];
  return [warningAt(withoutExcerpt(source.locate(conflict.start)), 'reference', conflict.message, conflict.hint)];
}

function lockedFile(file: string): Finding {
  const message = 'this file is encrypted with git-crypt, and the ciphertext is used as its content';
  return warningAt({ file, line: 1, column: 1 }, 'reference', message, 'run git-crypt unlock');
}

function failedOutput({ name, text }: SourceText): Finding {
  if (!isLfsPointer(text)) return emptyFile(name, 'this file holds an error message');
  const message = 'this file is a Git LFS pointer, and the pointer is used as its content';
  return warningAt({ file: name, line: 1, column: 1 }, 'reference', message, PULL_LFS);
}

/** For a text that has no file of its own. */
export function movedTo(at: Span, name: string, { rule, line, message, hint }: Finding): Finding {
  return warningAt(withoutExcerpt(locationOf(at)), rule, `in line ${line} of ${name}, ${message}`, hint);
}

/** A tag that is dropped, a non-breaking space that becomes part of a key, and a key whose first value is lost. */
export function slipsAmong(findings: readonly Finding[]): Finding[] {
  return findings.map(withoutExcerpt).flatMap((finding): Finding | [] => {
    const { rule, message } = finding;
    if (rule === 'unknown-tag' || message.includes('non-breaking space')) return { ...finding, severity: 'warning' };
    return rule === 'duplicate-key' ? { ...finding, hint: 'merge the two; only the last counts' } : [];
  });
}

export function ignoredDocument(source: SourceText, tool: 'helm' | 'kustomize' | 'Argo CD'): Finding[] {
  if (!source.text.includes('\n---')) return [];
  const [, second] = readYaml(source, 'kubectl').documents.filter(({ value }) => value !== null);
  if (!second) return [];
  const location = withoutExcerpt(locationOf(second));
  const message = `a second document starts here, and ${tool} reads only the first`;
  return [warningAt(location, tool === 'Argo CD' ? 'yaml-syntax' : tool, message, 'remove the --- above it')];
}
