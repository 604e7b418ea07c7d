import { realpathSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { findAppFile, readAppFile } from '../app/app-file.ts';
import { Facts } from '../app/facts.ts';
import {
  appFileText,
  blankTemplateFiles,
  EDITOR_SCHEMA_FILE,
  NAMESPACES_FILE,
  namespacesText,
  type Starter,
} from '../template/starter.ts';
import { DiskStorage, systemCause, toPosix } from '../files/disk.ts';
import { FileError, NoAnswerError } from '../util/errors.ts';
import { createFiles, PreviewStorage, type NewFiles } from '../files/new-files.ts';
import { repositoryRoot, type Place } from '../files/repository.ts';
import { FileTree } from '../files/tree.ts';
import { missingFolders } from '../files/write.ts';
import type { KubeObject } from '../kube/object.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { loadTemplate } from '../template/template.ts';
import { mapsIn } from '../util/json.ts';
import { editorSchemaOf } from './editor-schema.ts';
import { findTemplate, type NamedTemplate } from './named-template.ts';
import { renderApp, objectsOf, type RenderedApp } from './rendered.ts';
import type { Run } from './run.ts';

export interface InitOptions {
  /** The folder that paths are relative to; by default the process's. */
  cwd?: string | undefined;
  /** Where the app goes. By default the working folder. */
  folder?: string | undefined;
  /** A built-in template, or a folder. */
  template?: string | undefined;
  /** Instead of `template`: the name of a template to start in the app. */
  newTemplate?: string | undefined;
  /** Copies the template into the app. */
  eject?: boolean | undefined;
  /** By default the app's name. */
  namespace?: string | undefined;
}

/** The app's folder, which need not exist, within its repository. */
interface Destination {
  disk: DiskStorage;
  cwd: string;
  path: string;
}

const NAMESPACES_OF_A_NEW_CLUSTER = ['default', 'kube-node-lease', 'kube-public', 'kube-system'];

interface NewApp {
  rendered: RenderedApp;
  /** Whether its values come from an example in the template's schema. */
  hasExample: boolean;
  /** Returns the paths that it wrote. */
  write: () => string[];
}

/** Prepares and renders a new app in memory. */
export async function planNewApp(options: InitOptions, run: Run): Promise<NewApp> {
  const destination = appFolderAt(options.folder ?? '.', run.paths.cwd);
  const name = toLabel(basename(join(destination.disk.root, destination.path)));
  const namespace = options.namespace ?? name;
  if (namespace !== toLabel(namespace))
    throw new NoAnswerError(`${JSON.stringify(namespace)} cannot name a namespace`, `try ${toLabel(namespace)}`);

  const { component, reference, folder, copy } = chooseTemplate(options, destination, run);
  const { schema } = (await loadTemplate(folder.tree, folder.path)).values;
  const [example] = mapsIn(schema.examples);
  const draft: Starter = {
    name,
    namespace,
    component,
    template: reference,
    schema,
    values: example ?? {},
    kubeVersion: undefined,
    apiVersions: [],
    namespaces: [],
  };
  const filesFor = (starter: Starter, editorSchema = ''): NewFiles => filesOf(starter, editorSchema, copy, destination);
  const { starter, rendered } = await withPrerequisites(draft, (it) => preview(filesFor(it), destination, run));

  const editorSchema = await editorSchemaOf(rendered.app!.file);
  const write = (): string[] => {
    const files = filesFor(starter, editorSchema);
    refuseToOverwrite(destination, [...files.keys()]);
    createFiles(destination.disk, files);
    return [...files.keys()].map((file) => destination.disk.display(file));
  };
  return { rendered, hasExample: example !== undefined, write };
}

interface ChosenTemplate {
  component: string;
  /** As the app file names it. */
  reference: string;
  folder: Place;
  /** Its files, if they go into the app. */
  copy: [string, Uint8Array][];
}

function chooseTemplate(options: InitOptions, destination: Destination, { paths }: Run): ChosenTemplate {
  const template =
    options.template === undefined
      ? blankTemplate(options.newTemplate!, destination)
      : findTemplate(options.template, paths);
  const { folder } = template;
  const component = toLabel(template.name);
  if (options.template !== undefined && !options.eject) {
    refuseToOverwrite(destination, []);
    const reference = referenceTo(template, resolve(paths.cwd, options.template), destination);
    return { component, reference, folder, copy: [] };
  }
  const target = `templates/${component}`;
  refuseToOverwrite(destination, [posix.join(destination.path, target)]);
  return { component, reference: `./${target}`, folder, copy: copyOf(folder, target) };
}

/** A template that is only in memory so far. */
function blankTemplate(name: string, { disk, cwd, path: app }: Destination): NamedTemplate {
  if (name !== toLabel(name))
    throw new NoAnswerError(`${JSON.stringify(name)} cannot name a template`, `try ${toLabel(basename(name))}`);
  const path = posix.join(app, 'templates', name);
  const files = Object.entries(blankTemplateFiles(name)).map(
    ([file, text]) => [`${path}/${file}`, Buffer.from(text)] as const,
  );
  return {
    name,
    pinned: undefined,
    folder: { tree: new FileTree(new PreviewStorage(disk.root, cwd, new Map(files))), path },
  };
}

/** Adds the APIs, Kubernetes version and namespaces that the render turns out to need, until it needs no more. */
async function withPrerequisites(
  starter: Starter,
  render: (starter: Starter) => Promise<RenderedApp>,
): Promise<{ starter: Starter; rendered: RenderedApp }> {
  const rendered = await render(starter);
  const withoutApis = new Facts([{ kubeVersion: starter.kubeVersion }]);
  const apis = [...rendered.facts.askedApis].filter(
    (api) => withoutApis.hasApi(api) === undefined && !starter.apiVersions.includes(api),
  );
  if (apis.length > 0) return withPrerequisites({ ...starter, apiVersions: [...starter.apiVersions, ...apis] }, render);
  if (starter.kubeVersion === undefined && rendered.findings.some(({ rule }) => rule === 'unknown-fact'))
    return withPrerequisites({ ...starter, kubeVersion: loadCatalog().version }, render);
  const namespaces = missingNamespaces(objectsOf(rendered));
  const isComplete = namespaces.length === 0 || starter.namespaces.length > 0;
  return isComplete ? { starter, rendered } : withPrerequisites({ ...starter, namespaces }, render);
}

function missingNamespaces(objects: readonly KubeObject[]): string[] {
  const created = objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
  const present = new Set([...NAMESPACES_OF_A_NEW_CLUSTER, ...created]);
  const used = new Set(objects.flatMap(({ metadata }) => metadata.namespace || []));
  return [...used].filter((name) => !present.has(name));
}

function preview(files: NewFiles, { disk, cwd, path }: Destination, run: Run): Promise<RenderedApp> {
  const tree = new FileTree(new PreviewStorage(disk.root, cwd, files));
  return renderApp(readAppFile({ tree, path }, basename(path)), undefined, run);
}

function filesOf(
  starter: Starter,
  editorSchema: string,
  copy: readonly [string, Uint8Array][],
  destination: Destination,
): NewFiles {
  const files = new Map<string, Uint8Array>([['keelson.yaml', Buffer.from(appFileText(starter))]]);
  files.set(EDITOR_SCHEMA_FILE, Buffer.from(editorSchema));
  if (starter.namespaces.length > 0) files.set(NAMESPACES_FILE, Buffer.from(namespacesText(starter.namespaces)));
  return new Map([...files, ...copy].map(([file, content]) => [posix.join(destination.path, file), content]));
}

function copyOf({ tree, path }: Place, target: string): [string, Uint8Array][] {
  return tree.walk(path).map((file) => [posix.join(target, posix.relative(path, file)), tree.readBytes(file)]);
}

function referenceTo({ pinned, folder }: NamedTemplate, absolute: string, { disk, path }: Destination): string {
  if (pinned) return pinned;
  const fromRoot = toPosix(relative(disk.root, realpathSync(absolute))) || '.';
  if (fromRoot.split('/')[0] === '..') {
    const message = `${folder.tree.display(folder.path)} is outside the app's repository`;
    throw new FileError(message, 'copy it in with --eject');
  }
  const fromApp = posix.relative(path, fromRoot);
  return fromApp.startsWith('..') ? fromApp : `./${fromApp}`;
}

function appFolderAt(folder: string, givenCwd: string): Destination {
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

/** An existing app file or lock belongs to another app, so it counts even if it is not among `paths`. */
function refuseToOverwrite({ disk, path }: Destination, paths: readonly string[]): void {
  const kind = disk.kind(path);
  if (kind === undefined) return;
  if (kind !== 'folder') throw new FileError(`${disk.display(path)} is not a folder`);
  const appFile = findAppFile({ tree: new FileTree(disk), path });
  const others = [posix.join(path, 'keelson.lock'), ...paths];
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
