// The files that a chart's templates name to `.Files`. One that is missing is read as empty.
import { posix } from 'node:path';
import { SourceText } from '../../files/source-text.ts';
import { FileTree } from '../../files/tree.ts';
import { warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { unlessUnreadable } from '../../util/errors.ts';
import { globMatcher } from '../../util/glob.ts';
import { isSlipOrCaseOf } from '../../util/suggest.ts';
import { actionsIn, COMMENT } from '../tool/actions.ts';
import { templatesOf, textOf, type Chart } from './chart.ts';

const NAMED_FILE = /\.Files\.(Get|GetBytes|Lines|Glob)\s+"([^"\n]+)"/g;

interface Mention {
  template: string;
  start: number;
  name: string;
  isGlob: boolean;
}

function mentionsIn(chart: Chart): Mention[] {
  return templatesOf(chart).flatMap((template) => {
    const text = textOf(chart, template);
    return (text.includes('.Files.') ? [...actionsIn(text)] : [])
      .filter(([action]) => !COMMENT.test(action))
      .flatMap(({ 0: action, index: start }) =>
        Array.from(action.matchAll(NAMED_FILE), ([, method, name]) => ({
          template,
          start,
          name: name!,
          isGlob: method === 'Glob',
        })),
      );
  });
}

/** Only the files that a template names: a chart's icon may well be left in Git LFS. */
export function namedFiles(chart: Chart): string[] {
  return mentionsIn(chart).flatMap(({ name, isGlob }) => {
    const file = posix.join(chart.folder.path, name);
    if (isGlob) return [...chart.files].filter(globMatcher(file, { crossesFolders: name.includes('**') }));
    return chart.files.has(file) ? file : [];
  });
}

/** Whether `.Files` may be asked for something in a folder, also by a pattern or by a path that is put together. */
export function namesFolder(chart: Chart, folder: string): boolean {
  const start = `"${folder.split('/')[0]}/`;
  const texts = templatesOf(chart).map((template) => textOf(chart, template));
  return (
    texts.some((text) => text.includes('.Files') && text.includes(start)) ||
    mentionsIn(chart).some(({ name, isGlob }) => isGlob && /^\*[*/]/.test(name))
  );
}

/** Charts name files that their user may add, so a missing one is a mistake only if it seems to be there. */
export function missedFiles(chart: Chart): Finding[] {
  const { tree, path } = chart.folder;
  const missing = mentionsIn(chart).filter(({ name, isGlob }) => !isGlob && !chart.files.has(posix.join(path, name)));
  if (missing.length === 0) return [];
  const used = new Set([...templatesOf(chart), ...namedFiles(chart)]);
  const unused = [...chart.files].filter((it) => !used.has(it)).map((it) => posix.relative(`/${path}`, `/${it}`));
  return missing.flatMap(({ template, start, name }) => {
    const near = unused.find((it) => isNear(it, name));
    const hint = isIgnored(name, chart) ? 'take it out of .helmignore' : near && `did you mean ${near}?`;
    if (!hint) return [];
    const location = new SourceText(tree.display(template), textOf(chart, template)).locate(start);
    return warningAt(
      withoutExcerpt(location),
      'helm',
      `helm finds no ${name} in the chart, and reads it as empty`,
      hint,
    );
  });
}

function isNear(file: string, name: string): boolean {
  return isSlipOrCaseOf(file, name) || file.endsWith(`/${name}`);
}

/** Looking in the chart's own tree would make the file a dependency. */
function isIgnored(name: string, { folder: { tree, path } }: Chart): boolean {
  if (name.split('/').includes('..')) return false;
  return unlessUnreadable(() => new FileTree(tree.storage).kind(posix.join(path, name))) === 'file';
}
