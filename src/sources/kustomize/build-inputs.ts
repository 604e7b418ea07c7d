// Follows kustomize's `KustTarget.AccumulateTarget` to find every file that a build reads.
import { posix } from 'node:path';
import { FileError } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import { clone } from '../../util/json.ts';
import type { Sourced } from '../../yaml/sourced.ts';
import { describeAddress, isFileUrl, isRemote, remoteBaseOf, withoutCredentials } from '../resolvers/git-address.ts';
import { findInCheckout } from '../resolvers/git.ts';
import { addChart, withoutIgnoredSettings } from './helm-charts.ts';
import { fieldsOf, kustomizationOf, PLUGIN_LISTS, strings } from './kustomization.ts';
import { addPluginEntry } from './plugins.ts';
import { RepositoryCopy, type KustomizationFile, type Referrer } from './repository-copy.ts';
import { Rewrite } from './rewrite.ts';
import { contentOf } from './warnings.ts';

const MAX_REPOSITORIES = 100;

/** `document` is the kustomization with an Application's additions. */
export function addKustomization(copy: RepositoryCopy, opened: KustomizationFile, document = opened.document): void {
  const from = { folder: opened.folder, rewrite: new Rewrite() };
  const original = copy.addSettings(document, from);
  const omissionsBefore = copy.omissions;
  const listed = (...keys: string[]): Sourced<string>[] => strings(fieldsOf(document, ...keys));
  for (const resource of listed('resources', 'bases')) {
    const add = (): void => addResource(copy, resource, from);
    if (isRemote(resource.value)) copy.orOmit(resource, from, add);
    else copy.attempt(resource, add);
  }
  // A component may change any object, so nothing can be said without it.
  for (const component of listed('components')) copy.attempt(component, () => addResource(copy, component, from));
  const plugins = new Set(listed(...PLUGIN_LISTS).map(({ value }) => value));
  const named = kustomizationOf(document);
  for (const input of named.inputs) if (!plugins.has(input.value)) copy.addFile(input, from, contentOf(input, named));
  for (const list of PLUGIN_LISTS) for (const entry of listed(list)) addPluginEntry(copy, entry, list, from);
  const [globals, repeated] = fieldsOf(document, 'helmGlobals');
  if (repeated) copy.refuse(repeated, 'helmGlobals is given twice');
  if (globals) from.rewrite.replace(globals.value, withoutIgnoredSettings(globals.value));
  for (const chart of fieldsOf(document, 'helmCharts')) addChart(copy, chart, globals, from);
  for (const chart of fieldsOf(document, 'helmChartInflationGenerator'))
    copy.refuse(chart, 'helmChartInflationGenerator is not run', 'write it as helmCharts');

  const value = from.rewrite.apply(document.value) ?? null;
  if (document !== opened.document || !from.rewrite.isEmpty) copy.rewrite(opened.file, [value], document);
  const mayLackObjects = copy.omissions > omissionsBefore || textAt(value, 'kind') === 'Component';
  copy.build.kustomizations.push({ file: copy.inSandbox(opened.file), value: clone(value), original, mayLackObjects });
}

function addResource(copy: RepositoryCopy, reference: Sourced<string>, from: Referrer): void {
  if (isFileUrl(reference.value)) return copy.addRemoteFile(reference, from, 'objects');
  if (isRemote(reference.value)) return addRemoteBase(copy, reference, from);
  const path = copy.existing(reference, from);
  if (copy.tree.kind(path) === 'folder') addFolder(copy, path);
  else copy.inspect(path, 'objects');
}

function addFolder(copy: RepositoryCopy, path: string): void {
  const folder = copy.tree.realPath(path);
  const known = copy.folders.get(folder);
  if (known !== undefined) return void (copy.omissions += known);
  const omissionsBefore = copy.omissions;
  copy.folders.set(folder, 0);
  addKustomization(copy, copy.open(path));
  copy.folders.set(folder, Math.min(copy.omissions - omissionsBefore, 1));
}

/** The reference becomes a path to the copy of its repository. */
function addRemoteBase(copy: RepositoryCopy, reference: Sourced<string>, from: Referrer): void {
  const resolvers = copy.resolversFor(reference);
  const base = remoteBaseOf(reference.value);
  if (!base) throw new FileError(`${withoutCredentials(reference.value)} is not the address of a repository`);
  const own = copy.reachable(base.url, findInCheckout(base, resolvers));
  const tree = own ?? copy.build.need(`git ${base.url} ${base.revision}`, () => resolvers.remotes.open(base, copy.via));
  if (!tree) return;
  if (copy.build.copies.length > MAX_REPOSITORIES) throw new FileError('the remote bases name each other without end');
  if (own && own !== resolvers.tree) copy.build.unversioned.push(describeAddress(base));
  const remote = new RepositoryCopy(copy.build, tree, resolvers, own ? undefined : (copy.via ?? base));
  addFolder(remote, base.path);
  copy.omissions += remote.omissions;
  from.rewrite.replace(
    reference.value,
    posix.relative(`/${copy.inSandbox(from.folder)}`, `/${remote.inSandbox(base.path)}`),
  );
}
