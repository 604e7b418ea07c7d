import { posix } from 'node:path';
import { isAppFileName } from '../app/app-file.ts';
import { asWarnings, misnamedAmong } from '../app/misnamed.ts';
import { FileError } from '../util/errors.ts';
import { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import type { Finding } from '../findings/finding.ts';
import { emptyFile, isManifestFileName } from '../kube/read.ts';
import type { Body, PartialFile, Program } from './ast.ts';
import { isBuiltInTree, prebuiltSyntaxTrees } from './built-in.ts';
import type { Findings } from './error.ts';
import { parseFile } from './parse.ts';
import type { ValuesFiles } from './values/schema.ts';
import { filesInFolder, partialName, sharedPartials } from './partials.ts';

const SCHEMA_NAME = /^values\.schema\.(ya?ml|json)$/i;
const DEFAULTS_NAME = /^values\.ya?ml$/i;
/** A folder of `*.yaml.hbs` is a template once it has one of these. */
export const VALUES_FILE_NAME = new RegExp(`${SCHEMA_NAME.source}|${DEFAULTS_NAME.source}`, 'i');
const PLAIN_HINT = 'name it NAME.yaml.hbs to render it; if it is data or an example, move it to a subfolder';

export function readValuesFiles(tree: FileTree, folder: string): ValuesFiles {
  const [schema, defaults] = [SCHEMA_NAME, DEFAULTS_NAME].map((pattern) => {
    const names = tree.list(folder).filter((it) => pattern.test(it) && tree.kind(tree.join(folder, it)) !== 'folder');
    if (names.length > 1) throw new FileError(`${tree.display(folder)} has both ${names.join(' and ')}`, 'remove one');
    return names[0] === undefined ? undefined : tree.read(tree.join(folder, names[0]));
  });
  if (schema || defaults) return { schema, defaults };
  const hint = 'a template describes its values in one of them; an empty values.yaml takes any';
  throw new FileError(`${tree.display(folder)} has no values.schema.yaml and no values.yaml`, hint);
}

/** Parses a template's `*.yaml.hbs`, in name order, and its partials. Any other `.hbs` or YAML file is an error. */
export function readProgram(tree: FileTree, folder: string, findings: Findings, warnings: Finding[]): Program {
  const files: Body[] = [];
  const partials = new Map<string, PartialFile>();
  const direct = new Set(tree.list(folder).map((name) => tree.join(folder, name)));
  const parsed = isBuiltInTree(tree) ? prebuiltSyntaxTrees(folder) : undefined;
  let ids = 0;
  const parse = (path: string): Body => {
    const names = { nextId: () => ids++, ofPartial: (written: string) => partialName(written, path, folder) };
    const source = tree.read(path);
    if (/^\s*(---\s*)?$/.test(source.text)) warnings.push(emptyFile(source.name, 'this file is empty'));
    return parseFile(source, names, findings, parsed);
  };
  const shared = parsed ? new Map<string, string>() : sharedPartials(tree, folder);
  for (const [name, path] of shared) partials.set(name, toPartial(parse(path)));
  const sharedFiles = new Set(shared.values());
  warnings.push(...asWarnings(misnamedAmong(tree, [...direct])));

  for (const path of filesInFolder(tree, folder).filter((it) => !sharedFiles.has(it))) {
    const name = posix.basename(path);
    const isTemplate = /\.(hbs(\.ya?ml)?|handlebars)$/i.test(name);
    const isPlain = direct.has(path) && isManifestFileName(name) && !isConfiguration(name);
    if (!isTemplate && !isPlain) continue;
    const partial = /^_(.+?)(?:\.ya?ml)?\.hbs$/i.exec(name)?.[1];
    const misnamed = (message: string, hint: string): void =>
      findings.report(
        { source: new SourceText(tree.display(path), ''), start: 0, end: 0 },
        'template-file',
        message,
        hint,
      );

    if (!isTemplate) misnamed('a plain file in a template is never rendered', PLAIN_HINT);
    else if (!direct.has(path))
      misnamed('a file in a subfolder is never rendered', `move it to ${tree.display(folder)}`);
    else if (partial !== undefined && partials.has(partial))
      misnamed(`two partials are named ${partial}`, 'rename one');
    else if (partial !== undefined) partials.set(partial, toPartial(parse(path)));
    else if (/\.ya?ml\.hbs$/i.test(name)) files.push(parse(path));
    else misnamed('this file would never be rendered', 'name it NAME.yaml.hbs, or _NAME.hbs if it is a partial');
  }
  if (files.length === 0) {
    findings.throwIfAny();
    throw new FileError(`${tree.display(folder)} has no *.yaml.hbs file`);
  }
  return { files, partials };
}

/** An app may be its own template, and other tools keep their settings in hidden files. */
function isConfiguration(name: string): boolean {
  return VALUES_FILE_NAME.test(name) || isAppFileName(name) || name === 'keelson.schema.json' || name.startsWith('.');
}

function toPartial(body: Body): PartialFile {
  const statements = body.filter((statement) => statement.kind !== 'text' || statement.text.trim() !== '');
  if (!statements.every((statement) => statement.kind === 'let')) return { body, exports: [] };
  return { body: statements, exports: statements.flatMap(({ bindings }) => bindings.map(({ name }) => name)) };
}
