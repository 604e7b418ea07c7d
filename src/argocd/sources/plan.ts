import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { describeObject, identityOf, type Manifest } from '../../kube/object.ts';
import { credentialsUnder } from '../../secrets/credentials.ts';
import { strayKeysIn } from '../../secrets/stray-keys.ts';
import { readsAsName } from '../../secrets/suspects.ts';
import { KUSTOMIZATION_NAMES } from '../../sources/kustomize/kustomization.ts';
import { addressOf, describeAddress } from '../../sources/resolvers/git-address.ts';
import { findInCheckout, resolveGit } from '../../sources/resolvers/git.ts';
import { FileError, NoAnswerError, Unsupported } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { recordDependencies } from '../../workspace/dependencies.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import { locationOf } from '../../yaml/sourced.ts';
import { directorySource } from './directory.ts';
import { pluginSource } from './plugin.ts';
import { forApplication, type ApplicationContext, type ApplicationSource } from './source.ts';
import { THIS_REPOSITORY } from '../constants.ts';
import { isLinkedFolder, notFollowed } from './links.ts';
import { drySourceOf, folderOf, overrideFiles, refsOf, sourcesOf, withOverrides } from './spec.ts';
import { alteredSecrets, envsubst } from './variables.ts';

type SourceType = 'helm' | 'kustomize' | 'directory' | 'plugin';

const SOURCES: Record<
  SourceType,
  (context: ApplicationContext, folder: Place) => ApplicationSource | Promise<ApplicationSource>
> = {
  helm: chartSource,
  kustomize: async (context, folder) => (await import('./kustomize.ts')).kustomizationSource(context, folder),
  directory: directorySource,
  plugin: pluginSource,
};

/** An Application's sources. Throws Unsupported if keelson cannot render one of them. */
export async function planSources(context: Omit<ApplicationContext, 'source'>): Promise<ApplicationSource[]> {
  const all = sourcesOf(context.application.value);
  if (drySourceOf(context.application.value)) throw new Unsupported('keelson does not follow a sourceHydrator');
  if (all.length === 0) throw new Unsupported('it has no source that keelson knows');
  const sources: ApplicationSource[] = [];
  // Among several, one with neither a path nor a chart is only a `ref` for the others' value files.
  for (const spec of all.filter((it) => all.length === 1 || textAt(it, 'path') || textAt(it, 'chart'))) {
    const source = await planSource({ ...context, source: spec });
    await recordDependencies(source);
    sources.push(withCredentialsOf({ ...context, source: spec }, source));
  }
  return sources;
}

/** A password that an Application gives stays hidden in the objects that it goes into. */
function withCredentialsOf(context: ApplicationContext, source: ApplicationSource): ApplicationSource {
  return {
    ...source,
    async render(run) {
      const written = credentialsUnder('', context.source).filter((it) => !readsAsName(it));
      run.masker.addValue([written, written.map((it) => envsubst(it, context))]);
      run.masker.addWriteOnly(strayKeysIn(context.source));
      try {
        return await source.render(run);
      } finally {
        run.masker.addValue(alteredSecrets(context, run.masker));
      }
    },
  };
}

/** A source that needs files from outside the checkout is opened when it is rendered, so that planning fetches nothing. */
async function planSource(context: ApplicationContext): Promise<ApplicationSource> {
  const { source, remotes } = context;
  const needed = [...(textAt(source, 'chart') ? [] : [source]), ...refsOf(source, context.application.value)];
  const outside = needed.filter((it) => !findInCheckout(addressOf(it), context));
  if (outside.length === 0) return withCopies(await openSource(context), needed, context);
  return {
    async dependencies() {
      if (!outside.includes(source)) return (await openSource(context)).dependencies();
      // Only a chart can read this repository from another, through a `ref`.
      const folder = { tree: resolveGit(source, context), path: folderOf(source) };
      return isObject(source.helm) ? (await chartSource(context, folder)).dependencies() : [];
    },
    async render(run) {
      const trees = await Promise.all(outside.map(async (it) => [it, await remotes.open(addressOf(it))] as const));
      const opened = await openSource({ ...context, fetched: new Map(trees) });
      return { hasChart: opened.isChart === true, ...(await opened.render(run)) };
    },
  };
}

/** Says which of the source's addresses a copy in the checkout stands in for. */
function withCopies(
  source: ApplicationSource,
  used: readonly JsonObject[],
  { isHere }: ApplicationContext,
): ApplicationSource {
  const copied = used
    .map(addressOf)
    .filter(({ url }) => !isHere(url))
    .map(describeAddress);
  if (copied.length === 0) return source;
  return {
    ...source,
    async render(run) {
      const rendered = await source.render(run);
      return { ...rendered, unversioned: [...copied, ...(rendered.unversioned ?? [])] };
    },
  };
}

async function openSource(context: ApplicationContext): Promise<ApplicationSource> {
  if (textAt(context.source, 'chart')) return chartSource(context);
  const tree = resolveGit(context.source, context);
  const path = folderOf(context.source);
  if (tree.kind(path) !== 'folder') {
    const hint = "correct the Application's path, or remove the Application";
    throw new FileError(`the source path ${tree.display(path)} is not a folder`, hint);
  }
  const source = withOverrides(context.source, tree, context.name);
  const type = explicitType(source);
  // A root may be applied with helm or kustomize, which open a link that they are given.
  if ((type ?? 'directory') === 'directory' && source.repoURL !== THIS_REPOSITORY && isLinkedFolder({ tree, path })) {
    const output = { manifests: [], findings: [notFollowed({ tree, path })] };
    return forApplication(context.application, { dependencies: async () => [], render: async () => output });
  }
  const opened = await SOURCES[type ?? discoveredType({ tree, path })]({ ...context, source }, { tree, path });
  const overrides = overrideFiles(context.source, tree, context.name);
  if (overrides.length === 0) return opened;
  const { overrideWarnings } = await import('./override-warnings.ts');
  const warnings = overrides.flatMap((file) => overrideWarnings(tree.read(file)));
  return {
    ...opened,
    async render(run) {
      const rendered = await withCredentialsOf({ ...context, source }, opened).render(run);
      return { ...rendered, findings: [...warnings, ...rendered.findings] };
    },
  };
}

async function chartSource(context: ApplicationContext, folder?: Place): Promise<ApplicationSource> {
  return (await import('./helm.ts')).chartSource(context, folder);
}

/** Argo CD's `ApplicationSource.ExplicitType`. */
function explicitType(source: JsonObject): SourceType | undefined {
  const [type, other] = (Object.keys(SOURCES) as SourceType[]).filter((key) => {
    const block = source[key];
    return (
      isObject(block) &&
      (key === 'plugin' || Object.values(block).some((it) => it && (!isObject(it) || Object.keys(it).length > 0)))
    );
  });
  if (other) throw new NoAnswerError(`its source has both ${type} and ${other}`, 'keep one of them');
  return type;
}

/** As Argo CD's `GetAppSourceType` does. Listing the folder comes last, since the app then depends on all that is in it. */
function discoveredType({ tree, path }: Place): SourceType {
  const has = (name: string): boolean => tree.kind(posix.join(path, name)) !== undefined;
  if (KUSTOMIZATION_NAMES.some(has)) return 'kustomize';
  return has('Chart.yaml') || tree.list(path).some((name) => name.endsWith('Chart.yaml')) ? 'helm' : 'directory';
}

function replacedBySource(manifest: Manifest): Finding {
  const message = `a later source also has ${describeObject(manifest.value)}, so this one is neither checked nor applied`;
  return warningAt(withoutExcerpt(locationOf(manifest)), 'duplicate-object', message);
}

/** Where two sources hold the same object, the later wins, and Argo CD warns of it. */
export function joinSources(parts: readonly RenderedApp[]): RenderedApp {
  if (parts.length === 1) return parts[0]!;
  const lastSource = new Map(
    parts.flatMap((part) => part.manifests.map(({ value }) => [identityOf(value), part] as const)),
  );
  const { origins: _origins, ...main } = parts.find(({ app }) => app) ?? parts[0]!;
  for (const fact of parts.flatMap(({ facts }) => [...facts.guessed])) main.facts.guessed.add(fact);
  const isKept = (part: RenderedApp, { value }: Manifest): boolean =>
    !value.metadata.name || lastSource.get(identityOf(value)) === part;
  const replaced = parts.flatMap((part) => part.manifests.filter((it) => !isKept(part, it)));
  return {
    ...main,
    manifests: parts.flatMap((part) => part.manifests.filter((it) => isKept(part, it))),
    findings: [...parts.flatMap(({ findings }) => findings), ...replaced.map(replacedBySource)],
    crds: parts.flatMap(({ crds }) => crds),
    omissions: parts.flatMap(({ omissions = [] }) => omissions),
    unversioned: parts.flatMap(({ unversioned = [] }) => unversioned),
    hasChart: parts.some(({ hasChart }) => hasChart),
  };
}
