// An app's folder is validated as the app. What else lies in it is named, so that it does not pass for checked.
import { posix, resolve } from 'node:path';
import { isAppFileName, type AppFolder } from '../app/app-file.ts';
import { hasDoubtfulName } from '../app/misnamed.ts';
import type { Skipped } from '../findings/finding.ts';
import { isManifestFileName } from '../kube/read.ts';
import { dependenciesOf, Dependencies } from './dependencies.ts';
import { filesBelow, type Inputs } from './inputs.ts';
import { ManifestDetector } from './manifest-detector.ts';
import { earlierOutput } from './output-dir/index-file.ts';
import type { Run } from './run.ts';

const NESTED = "it lies in another app's folder; name it to validate it";
const UNREAD = "it lies in an app's folder, and the app does not read it; name it to validate it";
const TEMPLATE_FILE = /\.ya?ml\.hbs$/i;

/** The apps, charts, templates and manifests in the folders of apps that no path or option has led to. `found` is what each path holds. */
export async function unreadInApps(found: readonly Inputs[], run: Run): Promise<Skipped[]> {
  const { crds = [], policies = [] } = run.options;
  const absolute = (path: string): string => resolve(run.paths.cwd, path);
  const checked = found.flatMap(({ apps, files, templates = [] }) => [
    ...templates.map(({ tree, path }) => tree.display(path)),
    ...apps.map(({ folder }) => folder.tree.display(posix.join(folder.path, 'keelson.yaml'))),
    ...files.flatMap(({ source }) => source?.name ?? []),
  ]);
  const used = new Set([...checked, ...crds, ...policies].map(absolute));
  const isUsed = (path: string): boolean =>
    used.has(path) || (path !== resolve(path, '..') && isUsed(resolve(path, '..')));
  const unread = await Promise.all(found.map(({ apps }) => unreadIn(apps)));
  return unread.flat().filter(({ file }) => !isUsed(absolute(file!)));
}

async function unreadIn(apps: readonly AppFolder[]): Promise<Skipped[]> {
  const folders = apps.map((app) => ({ ...app.folder, files: filesBeside(app) }));
  if (!folders.some(({ files }) => files.some(mayMatter))) return [];
  const all = await Promise.all(apps.map((app) => dependenciesOf(app, undefined, [], { withDisabled: true })));
  const read = new Dependencies(new Set(all.flatMap(({ paths }) => [...paths])));
  return folders.flatMap(({ tree, files }) => {
    // A folder of `manifests` is read without its app files.
    const unread = files.filter(
      (file) => mayMatter(file) && (isAppFileName(posix.basename(file)) || !read.includes(file)),
    );
    if (unread.length === 0) return [];
    const detector = new ManifestDetector(tree, files);
    const reasons = new Map<string, string>();
    for (const file of unread) {
      const chart = detector.chartOf(file);
      const { manifests = [], findings = [] } = detector.classify(file) ?? {};
      if (isAppFileName(posix.basename(file))) reasons.set(file, NESTED);
      else if (TEMPLATE_FILE.test(file)) reasons.set(posix.dirname(file), UNREAD);
      else if (chart !== undefined || manifests.length + findings.length > 0) reasons.set(chart ?? file, UNREAD);
    }
    return [...[...reasons].map(([path, reason]) => ({ file: tree.display(path), reason })), ...detector.skipped];
  });
}

function mayMatter(file: string): boolean {
  return isManifestFileName(file) || TEMPLATE_FILE.test(file) || hasDoubtfulName(file);
}

/** Without the app's tests, whose data may be broken on purpose, and what `--output-dir` wrote. */
function filesBeside({ folder }: AppFolder): string[] {
  const files = filesBelow(folder, { intoApps: 'first' }).filter((file) => {
    const name = posix.relative(`/${folder.path}`, `/${file}`);
    return !isAppFileName(name) && !name.startsWith('tests/');
  });
  const output = earlierOutput(files, folder);
  return files.filter((file) => !output.has(file));
}
