// Values, schemas and templates that helm passes over for a slip in their name.
import { posix } from 'node:path';
import { isSlipOfName, notRead, stemOf, type PassedOver } from '../../app/misnamed.ts';
import type { Place } from '../../files/repository.ts';
import { FileTree } from '../../files/tree.ts';
import { unlessUnreadable } from '../../util/errors.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';
import { namesFolder } from './named-files.ts';

const TEMPLATES = 'templates';
const COMPUTES_PARTIAL = /(templates|%s|BasePath ")[\w/-]{0,200}\/_[\w-]*[%"]/;

/** By each name in a chart's folder that is nearly `templates`, or a file that it lacks, the name that is meant. */
export function nearMisses(folder: Place): Map<string, string> {
  const names = namesIn(folder);
  const isNear = (name: string, meant: string): boolean =>
    name.includes('.') === meant.includes('.') && isSlipOfName(name, stemOf(meant));
  return new Map(
    ['values.yaml', 'values.schema.json', TEMPLATES]
      .filter((meant) => meant === TEMPLATES || !names.includes(meant))
      .flatMap((meant) => names.filter((it) => it !== meant && isNear(it, meant)).map((it) => [it, meant] as const)),
  );
}

/** A template may read such a file itself. */
export function misnamedInChart(top: Chart): PassedOver[] {
  return chartsIn(top)
    .filter(({ isPacked }) => !isPacked)
    .flatMap((chart) => [
      ...manifestsAmongPartials(chart, top),
      ...[...nearMisses(chart.folder)].flatMap(([name, meant]) => {
        const path = posix.join(chart.folder.path, name);
        const file = chart.folder.tree.display(path);
        if (meant === TEMPLATES) {
          const reason = `a folder with this name is not read; did you mean ${meant}?`;
          const inside = [...chart.files].filter((it) => it.startsWith(`${path}/`));
          // Beside the real folder, it may hold data.
          const isForHelm = (it: string): boolean =>
            templatesOf(chart).length === 0 || /^kind:/m.test(textOf(chart, it));
          const isUnread = inside.some(isForHelm) && !namesFolder(chart, name);
          return isUnread ? { file, reason } : [];
        }
        const isUnread = chart.files.has(path) && !templatesOf(chart).some((it) => textOf(chart, it).includes(name));
        return isUnread ? { file, reason: notRead(meant) } : [];
      }),
    ]);
}

/** helm prints no template whose name starts with an underscore. Another template may include it by that name. */
function manifestsAmongPartials(chart: Chart, top: Chart): PassedOver[] {
  const mayName = (text: string, name: string): boolean => text.includes(name) || COMPUTES_PARTIAL.test(text);
  const isIncluded = (name: string): boolean =>
    chartsIn(top).some((it) => templatesOf(it).some((file) => mayName(textOf(it, file), name)));
  return templatesOf(chart)
    .filter((file) => /(^|\/)_[^/]*\.ya?ml$/.test(file))
    .filter((file) => /^kind:/m.test(textOf(chart, file)) && !/\bdefine\s+["`]/.test(textOf(chart, file)))
    .filter((file) => !isIncluded(posix.basename(file)))
    .map((file) => ({
      file: chart.folder.tree.display(file),
      reason: 'helm does not render a template whose name starts with an underscore',
    }));
}

/** The files that differ from a missing one only in their extension. Another letter may well mean another environment. */
export function twinsOf({ tree, path }: Place): Place[] {
  const { dir, base } = posix.parse(path);
  return namesIn({ tree, path: dir || '.' })
    .filter((name) => name !== base && name !== stemOf(name) && stemOf(name) === stemOf(base))
    .map((name) => ({ tree, path: posix.join(dir, name) }));
}

/** Listing the folder in its own tree would make every file in it a dependency. */
function namesIn({ tree, path }: Place): string[] {
  return unlessUnreadable(() => new FileTree(tree.storage).list(path)) ?? [];
}
