// Mistakes in a kustomization and its files that are only warnings.
import { posix } from 'node:path';
import { decodeLeniently } from '../../files/decode.ts';
import type { Place } from '../../files/repository.ts';
import { SourceText } from '../../files/source-text.ts';
import type { FileTree } from '../../files/tree.ts';
import { isError, warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { emptyFile } from '../../kube/read.ts';
import { isCutShort } from '../../kube/resemblance.ts';
import { dataSlips, ignoredDocument, inlineSlips, slipsAmong, valuesSlips, yamlSlips } from '../../kube/slips.ts';
import { unlessUnreadable } from '../../util/errors.ts';
import { readYaml } from '../../yaml/read.ts';
import { locationOf, type Sourced, type Span } from '../../yaml/sourced.ts';
import { isRemote } from '../resolvers/git-address.ts';
import { ignoredInPlugin, ignoredInReplacements } from './ignored-fields.ts';
import { inlinePatches, inlineTexts, type Inputs, type Kustomization } from './kustomization.ts';

/** What a file of a build is to hold. A `patch` is any other YAML, such as a plugin's settings. `data` may be anything. */
export type Content = 'kustomization' | 'objects' | 'patch' | 'replacements' | 'values' | 'env' | 'data';

/** A file of a repository, or a download with the line that names it. */
export type Inspected = { content: Content } & (Place | { reference: Span; name: string; bytes: Uint8Array });

/** Its paths hold only where it is copied to. */
const SCAFFOLD = /(^|\/)(templates?|skeleton)\//;

export function contentOf(input: Sourced<string>, { patches, replacements, envFiles }: Inputs): Content {
  if (replacements.includes(input)) return 'replacements';
  return patches.includes(input) ? 'patch' : envFiles.includes(input) ? 'env' : 'data';
}

/** Of a kustomization or a plugin's settings, and of the YAML that they hold as text. */
export function settingsWarnings(document: Sourced): Finding[] {
  return [
    ...ignoredInPlugin(document),
    ...inlinePatches(document).flatMap((it) => inlineSlips(it.value, it, 'an inline patch')),
    ...inlineTexts(document).flatMap((it) => inlineSlips(it.value, it, 'this text')),
  ];
}

export function warningsIn(file: Inspected): Finding[] {
  if ('tree' in file) return slipsIn(file.tree.display(file.path), file.tree.readBytes(file.path), file.content);
  // The line is left out: an address may hold a token.
  const location = withoutExcerpt(locationOf(file.reference));
  return slipsIn(file.name, file.bytes, file.content).map(({ rule, line, message }) =>
    warningAt(
      location,
      rule,
      `in what this address serves, ${line > 1 ? `on line ${line}, ` : ''}${message}`,
      'correct the address, or the file there',
    ),
  );
}

function slipsIn(name: string, bytes: Uint8Array, content: Content): Finding[] {
  if (content === 'data') return dataSlips(name, bytes);
  if (content === 'env') return [...dataSlips(name, bytes), ...joinedLines(name, bytes)];
  const source = new SourceText(name, decodeLeniently(bytes));
  if (content === 'values') return valuesSlips(source);
  if (content === 'kustomization')
    return [...yamlSlips(source, { mayBeEmpty: true }), ...ignoredDocument(source, 'kustomize')];
  if (content === 'patch') return yamlSlips(source);
  if (content === 'replacements') return [...yamlSlips(source), ...ignoredInReplacements(source)];
  // kustomize itself refuses an object with a repeated key.
  return isCutShort(source.text) ? [emptyFile(name)] : yamlSlips(source, { mayRepeat: true });
}

function joinedLines(file: string, bytes: Uint8Array): Finding[] {
  const index = new TextDecoder()
    .decode(bytes)
    .split('\n')
    .findIndex((line) => /\r\s*\S/.test(line));
  if (index < 0) return [];
  const message = 'a line ends in CR alone, so kustomize takes the next for a part of it';
  return [warningAt({ file, line: index + 1, column: 1 }, 'kustomize', message, 'save the file with LF line ends')];
}

/** What can be said of a kustomization without building it. A missing file is no error, since a script may write it first. */
export function unbuiltWarnings(tree: FileTree, file: string, { resources, patches }: Kustomization): Finding[] {
  const source = unlessUnreadable(() => tree.read(file));
  if (!source) return [];
  const missing = (SCAFFOLD.test(file) ? [] : [...resources, ...patches])
    .filter(({ value }) => !isRemote(value) && !/[${]/.test(value))
    .filter(({ value }) => unlessUnreadable(() => !tree.kind(tree.join(posix.dirname(file), value))))
    .map((it) => warningAt(locationOf(it), 'path', `${it.value} does not exist`, 'correct it, or remove it'));
  const { findings } = readYaml(source, 'kubectl');
  const slips = findings.some(isError) ? [] : slipsAmong(findings);
  return [...missing, ...slips, ...ignoredDocument(source, 'kustomize')];
}
