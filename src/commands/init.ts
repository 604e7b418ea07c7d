import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { findAppFile, readAppFile } from '../app/app-file.ts';
import { Facts } from '../app/facts.ts';
import { appFileText, EDITOR_SCHEMA_FILE, NAMESPACES_FILE, namespacesText, type Starter } from '../template/starter.ts';
import { evaluate } from '../evaluation/evaluate.ts';
import { DiskStorage, systemCause, toPosix } from '../files/disk.ts';
import { FileError, NoAnswerError } from '../util/errors.ts';
import { createFiles, type NewFiles, PreviewStorage } from '../files/new-files.ts';
import { missingFolders } from '../files/write.ts';
import { packagePath } from '../files/package.ts';
import { repositoryRoot, type Place } from '../files/repository.ts';
import { FileTree } from '../files/tree.ts';
import { InputError, isError } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { loadTemplate } from '../template/template.ts';
import { mapsIn } from '../util/json.ts';
import { findTemplate, type NamedTemplate } from '../workspace/named-template.ts';
import { renderApp, objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import { Run } from '../workspace/run.ts';

export interface InitOptions {
  /** The folder that paths are relative to; by default the process's. */
  cwd?: string | undefined;
  /** Where the app goes. By default the working folder. */
  folder?: string | undefined;
  /** A built-in template, or a folder. */
  template: string;
  /** Copies the template into the app. */
  eject?: boolean | undefined;
  /** By default the app's name. */
  namespace?: string | undefined;
}

/** The app's folder, which need not exist, within its repository. */
interface Site {
  disk: DiskStorage;
  cwd: string;
  path: string;
}

const NAMESPACES_OF_A_NEW_CLUSTER = ['default', 'kube-node-lease', 'kube-public', 'kube-system'];

/** Writes a new app, once it has been seen to render and pass validation. Gives the paths that it wrote. */
export function init(options: InitOptions): Promise<string[]> {
  return Run.start({ cwd: options.cwd }, async (run) => {
    const template = findTemplate(options.template, run.paths);
    const site = siteOf(options.folder ?? '.', run.paths.cwd);
    const name = toLabel(basename(join(site.disk.root, site.path)));
    const namespace = options.namespace ?? name;
    if (namespace !== toLabel(namespace))
      throw new NoAnswerError(`${JSON.stringify(namespace)} cannot name a namespace`, `try ${toLabel(namespace)}`);

    const component = toLabel(template.name);
    const ejectedTo = options.eject ? `templates/${component}` : undefined;
    refuseToOverwrite(site, ejectedTo ? [ejectedTo] : []);
    const copy = ejectedTo ? copyOf(template.folder, ejectedTo) : [];
    const { schema } = (await loadTemplate(template.folder.tree, template.folder.path)).values;
    const [example] = mapsIn(schema.examples);
    const sketch: Starter = {
      name,
      namespace,
      component,
      template: ejectedTo ? `./${ejectedTo}` : referenceTo(template, resolve(run.paths.cwd, options.template), site),
      schema,
      values: example ?? {},
      kubeVersion: undefined,
      apiVersions: [],
      namespaces: [],
    };
    const filesFor = (starter: Starter): NewFiles => filesOf(starter, copy, site);
    const { starter, desired } = await completed(sketch, (it) => preview(filesFor(it), site, run));

    const errors = (await evaluate([desired], run)).findings.filter(isError);
    if (errors.length > 0 && !example) {
      const hint = 'add values that render to its values schema, as the first entry of examples';
      throw new NoAnswerError(`${options.template} has no example, and needs one: ${errors[0]!.message}`, hint);
    }
    if (errors.length > 0) throw new InputError(errors);
    const files = filesFor(starter);
    refuseToOverwrite(
      site,
      [...files.keys()].map((file) => posix.relative(site.path, file)),
    );
    createFiles(site.disk, files);
    return [...files.keys()].map((file) => site.disk.display(file));
  });
}

/** Renders, and adds to the app whatever that shows it to lack, until it lacks nothing. */
async function completed(
  starter: Starter,
  render: (starter: Starter) => Promise<RenderedApp>,
): Promise<{ starter: Starter; desired: RenderedApp }> {
  const desired = await render(starter);
  const unstated = new Facts([{ kubeVersion: starter.kubeVersion }]);
  const apis = [...desired.facts.askedApis].filter(
    (api) => unstated.hasApi(api) === undefined && !starter.apiVersions.includes(api),
  );
  if (apis.length > 0) return completed({ ...starter, apiVersions: [...starter.apiVersions, ...apis] }, render);
  if (starter.kubeVersion === undefined && desired.findings.some(({ rule }) => rule === 'unknown-fact'))
    return completed({ ...starter, kubeVersion: loadCatalog().version }, render);
  const namespaces = missingNamespaces(objectsOf(desired));
  const isComplete = namespaces.length === 0 || starter.namespaces.length > 0;
  return isComplete ? { starter, desired } : completed({ ...starter, namespaces }, render);
}

function missingNamespaces(objects: readonly KubeObject[]): string[] {
  const created = objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
  const present = new Set([...NAMESPACES_OF_A_NEW_CLUSTER, ...created]);
  const used = new Set(objects.flatMap(({ metadata }) => metadata.namespace || []));
  return [...used].filter((name) => !present.has(name));
}

function preview(files: NewFiles, { disk, cwd, path }: Site, run: Run): Promise<RenderedApp> {
  const tree = new FileTree(new PreviewStorage(disk.root, cwd, files));
  return renderApp(readAppFile({ tree, path }, basename(path)), undefined, run);
}

function filesOf(starter: Starter, copy: readonly [string, Uint8Array][], site: Site): NewFiles {
  const files = new Map<string, Uint8Array>([['keelson.yaml', Buffer.from(appFileText(starter))]]);
  // A copy, because a path into keelson's installation would hold on this machine alone.
  files.set(EDITOR_SCHEMA_FILE, readFileSync(packagePath(`schemas/${EDITOR_SCHEMA_FILE}`)));
  if (starter.namespaces.length > 0) files.set(NAMESPACES_FILE, Buffer.from(namespacesText(starter.namespaces)));
  return new Map([...files, ...copy].map(([file, content]) => [posix.join(site.path, file), content]));
}

function copyOf({ tree, path }: Place, target: string): [string, Uint8Array][] {
  return tree.walk(path).map((file) => [posix.join(target, posix.relative(path, file)), tree.readBytes(file)]);
}

function referenceTo({ pinned, folder }: NamedTemplate, absolute: string, { disk, path }: Site): string {
  if (pinned) return pinned;
  const fromRoot = toPosix(relative(disk.root, realpathSync(absolute))) || '.';
  if (fromRoot.split('/')[0] === '..') {
    const message = `${folder.tree.display(folder.path)} is outside the app's repository`;
    throw new FileError(message, 'copy it in with --eject');
  }
  const way = posix.relative(path, fromRoot);
  return way.startsWith('..') ? way : `./${way}`;
}

function siteOf(folder: string, givenCwd: string): Site {
  try {
    const absolute = resolve(givenCwd, folder);
    const [missing] = missingFolders(absolute);
    const existing = missing ? dirname(missing) : absolute;
    const [real, cwd] = [join(realpathSync(existing), relative(existing, absolute)), realpathSync(givenCwd)];
    const root = repositoryRoot(real, cwd);
    return { disk: new DiskStorage(root, cwd), cwd, path: toPosix(relative(root, real)) || '.' };
  } catch (error) {
    throw new FileError(`cannot use ${folder}: ${systemCause(error)}`);
  }
}

/** An app file or a lock that is there already belongs to another app, whatever is to be written. */
function refuseToOverwrite({ disk, path }: Site, paths: readonly string[]): void {
  const kind = disk.kind(path);
  if (kind === undefined) return;
  if (kind !== 'folder') throw new FileError(`${disk.display(path)} is not a folder`);
  const appFile = findAppFile({ tree: new FileTree(disk), path });
  const others = ['keelson.lock', ...paths].map((it) => posix.join(path, it));
  const taken = appFile ?? others.find((it) => disk.kind(it) !== undefined);
  if (taken) throw new FileError(`${disk.display(taken)} already exists`, 'nothing was written; choose another folder');
}

/** The nearest name that a namespace may have. */
function toLabel(text: string): string {
  const label = text
    .toLowerCase()
    .replace(/[^a-z\d-]+/g, '-')
    .slice(0, 63);
  return label.replace(/^-+|-+$/g, '') || 'app';
}
