import { posix } from 'node:path';
import type { Facts } from '../../app/facts.ts';
import type { Place } from '../../files/repository.ts';
import type { SourceText } from '../../files/source-text.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { apiVersionsFor } from '../../sources/helm/capabilities.ts';
import { helmSource, type HelmOptions } from '../../sources/helm/helm.ts';
import { isIdleIn } from '../../sources/helm/idle-files.ts';
import { resolveGit } from '../../sources/resolvers/git.ts';
import { placeOfRemote } from '../../sources/resolvers/helm-repository.ts';
import { input, type Source, type SourceContext } from '../../sources/source.ts';
import { splitAppName } from '../../sync/application.ts';
import { FileError, Unsupported } from '../../util/errors.ts';
import { mapsAt, textAt, textsAt } from '../../util/field-path.ts';
import { isObject, mapsIn } from '../../util/json.ts';
import { globMatcher } from '../../util/glob.ts';
import { forApplication, type ApplicationContext, type ApplicationSource } from './source.ts';
import { destinationOf, nameNodeOf, sourcesOf } from './spec.ts';
import { envsubst } from './variables.ts';

/** Its group is the folder before the first wildcard. */
const GLOB = /^(.*?)\/?[^/]*[*?[{]/;

/** A chart in a git repository's `folder`, or else the one in a Helm repository that the source names. */
export function chartSource(context: ApplicationContext, folder?: Place): ApplicationSource {
  const { source, application, charts } = context;
  const remote = {
    repository: textAt(source, 'repoURL'),
    name: textAt(source, 'chart'),
    version: textAt(source, 'targetRevision'),
  };
  const chart = folder ?? placeOfRemote(remote, context.tree);
  const open = (place: Place, run?: SourceContext): Source =>
    helmSource(place, optionsOf(place, context, run?.facts), (it) => charts.archive(it, run?.cache));
  const fetching: Source = {
    dependencies: () => open(chart).dependencies(),
    render: async (run) => open(folder ?? (await charts.resolve(chart, remote, run.cache)), run).render(run),
  };
  const isIdle = async (file: string): Promise<boolean> =>
    chart.tree === context.tree && isIdleIn(chart, optionsOf(chart, context, undefined), file);
  return { ...forApplication(application, fetching), isChart: true, isIdle };
}

/** Follows `helmTemplate` in Argo CD's repo server. */
function optionsOf(chart: Place, context: ApplicationContext, facts: Facts | undefined): HelmOptions {
  const { source, application, name } = context;
  const helm = isObject(source.helm) ? source.helm : {};
  const stated = textsAt(helm, 'apiVersions');
  const valueFiles = expandAll(textsAt(helm, 'valueFiles').map((written) => resolveValueFile(written, chart, context)));
  const isIgnored = ({ tree, path }: Place): boolean =>
    helm.ignoreMissingValueFiles === true && tree.kind(path) !== 'file';
  return {
    at: nameNodeOf(application),
    releaseName: textAt(helm, 'releaseName') || splitAppName(name).name,
    namespace: textAt(helm, 'namespace') || destinationOf(application),
    kubeVersion: textAt(helm, 'kubeVersion') || facts?.kubeVersion,
    // The source's own list replaces the cluster's. Without a version, the kinds are those that validation assumes.
    apiVersions:
      stated.length > 0 || !facts
        ? stated
        : (it, values) => apiVersionsFor(it, values, facts, loadCatalog(facts.kubeVersion).version),
    valueFiles: valueFiles.filter((file) => !isIgnored(file)).map((file) => input(file, readValueFile)),
    missingValueFiles: valueFiles.filter(isIgnored),
    values: isObject(helm.valuesObject) ? helm.valuesObject : textAt(helm, 'values'),
    parameters: mapsIn(helm.parameters).map((it) => ({
      name: textAt(it, 'name'),
      value: envsubst(textAt(it, 'value'), context),
      forceString: it.forceString === true,
    })),
    fileParameters: mapsIn(helm.fileParameters).map((it) => ({
      name: textAt(it, 'name'),
      path: textAt(it, 'path'),
      file: input(resolveValueFile(textAt(it, 'path'), chart, context), ({ tree, path }) => tree.readBytes(path)),
    })),
    skipCrds: helm.skipCrds === true,
    skipTests: helm.skipTests === true,
    skipSchemaValidation: helm.skipSchemaValidation === true,
  };
}

/**
 * As in Argo CD's `getResolvedValueFiles`, a path is relative to the chart. `/` starts at the root of the chart's
 * repository, and `$REF/` at the root of the source with that `ref`.
 */
function resolveValueFile(written: string, chart: Place, context: ApplicationContext): Place {
  // Inline values may hold a secret, so they are not quoted as a missing file.
  if (written.includes('\n')) throw new FileError('several lines of text stand where a path is expected');
  if (written.includes('://')) throw new Unsupported('one of its value files is a URL');
  const [first = '', ...rest] = written.split('/');
  const fromRoot = (root: string): string => posix.join(root, envsubst(rest.join('/'), context));
  const ref = sourcesOf(context.application.value).find((it) => textAt(it, 'ref') && `$${textAt(it, 'ref')}` === first);
  if (ref) return { tree: resolveGit(ref, context), path: fromRoot('.') };
  if (first.startsWith('$') && mapsAt(context.application.value, 'spec', 'sources').length > 0)
    throw new FileError(
      `no source has the ref ${first.slice(1)}, with which ${written} starts`,
      'correct one of the two',
    );
  if (first === '') return { ...chart, path: fromRoot(textAt(context.source, 'chart') ? chart.path : '.') };
  return { ...chart, path: posix.join(chart.path, envsubst(written, context)) };
}

/** As in Argo CD's `ResolveValueFiles`, a file counts once: where it is first named, or else where a glob first matches it. */
function expandAll(entries: readonly Place[]): Place[] {
  const isSame = (a: Place) => (b: Place) => a.path === b.path && a.tree.storage === b.tree.storage;
  return entries
    .flatMap((entry) => expandGlob(entry).filter((file) => isSame(file)(entry) || !entries.some(isSame(file))))
    .filter((file, index, all) => all.findIndex(isSame(file)) === index);
}

/** A glob without a match stands for itself, and so is a missing file, as it is to Argo CD. */
function expandGlob({ tree, path: pattern }: Place): Place[] {
  const folder = GLOB.exec(pattern)?.[1];
  if (folder === undefined) return [{ tree, path: pattern }];
  const files = tree.kind(folder || '.') === 'folder' ? tree.walk(folder || '.') : [];
  const matches = files.filter(globMatcher(pattern, { crossesFolders: false }));
  return (matches.length > 0 ? matches : [pattern]).map((path) => ({ tree, path }));
}

function readValueFile({ tree, path }: Place): SourceText {
  if (GLOB.test(path) && tree.kind(path) === undefined)
    throw new FileError(`${tree.display(path)} matches no file`, 'correct it, or set ignoreMissingValueFiles');
  return tree.read(path);
}
