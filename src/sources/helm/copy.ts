// The chart that helm is given: its files, with its dependencies in place.
import { posix } from 'node:path';
import type { JsonObject } from '../../util/json.ts';
import { writeYaml } from '../../yaml/write.ts';
import { Sandbox, ToolFailure, type ToolContext } from '../tool/sandbox.ts';
import { packArchive } from './archive.ts';
import { chartsIn, scalarAt, type Chart } from './chart.ts';

const archives = new WeakMap<Chart, Buffer>();

/** The chart as one file, which costs less to write and to remove than its hundreds. It is packed once for all its apps. */
export function archiveOf(chart: Chart): Buffer {
  const { tree, path } = chart.place;
  const archive =
    archives.get(chart) ?? (chart.isPacked ? Buffer.from(tree.readBytes(path)) : packArchive(builtFiles(chart)));
  archives.set(chart, archive);
  return archive;
}

/** A chart's folder as `helm dependency build` leaves it. */
function builtFiles(chart: Chart): (readonly [path: string, bytes: Uint8Array])[] {
  const added = foldersIn(chart).flatMap(({ folder, linked, fetched }) =>
    [...linked, ...fetched].map((it) => {
      const name = `${it.name}-${it.version}.tgz`.replace(/[^\w.+-]/g, '-');
      return [posix.join(folder.path, 'charts', name), archiveOf(it)] as const;
    }),
  );
  const start = chart.folder.path === '.' ? 0 : posix.join(chart.folder.path, '/').length;
  const own = [...chart.files].map((file) => [file, chart.bytesOf(file)] as const);
  return [...own, ...added].map(([path, bytes]) => [path.slice(start), bytes]);
}

function foldersIn(chart: Chart): Chart[] {
  return chart.isPacked ? [] : [chart, ...chart.vendored.flatMap(foldersIn)];
}

/**
 * On a version mismatch, helm template still renders the dependency, but ignores its alias and its condition.
 * helm judges each range, on a chart that holds nothing else.
 */
export async function checkLinkedVersions(chart: Chart, context: ToolContext): Promise<void> {
  for (const { name: owner, declared, linked, subcharts } of chartsIn(chart)) {
    for (const { value } of declared) {
      const [name, range] = [scalarAt(value, 'name'), scalarAt(value, 'version')];
      const found = subcharts.get(scalarAt(value, 'alias') || name);
      if (!found || !linked.includes(found) || found.version === range) continue;
      if (linked.some((it) => it !== found && it.name === name)) continue;
      const table = await Sandbox.use(context, (sandbox) => {
        const metadata = (more: JsonObject): string => writeYaml({ apiVersion: 'v2', name, version: '0.0.0', ...more });
        sandbox.write('chart/Chart.yaml', metadata({ dependencies: [{ name, version: range }] }));
        sandbox.write('chart/charts/linked/Chart.yaml', metadata({ version: found.version }));
        return sandbox.run('helm', ['dependency', 'list', '--', './chart']);
      });
      if (/\twrong version\s*$/m.test(table))
        throw new ToolFailure(`${owner} asks for another version of ${name} than the one at its file:// path`);
    }
  }
}
