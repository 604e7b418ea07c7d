import { posix } from 'node:path';
import { findAppFile } from '../../app/app-file.ts';
import { FileError, NoAnswerError } from '../../util/errors.ts';
import { identityOf } from '../../kube/object.ts';
import { isKustomizationName } from '../../sources/kustomize/kustomization.ts';
import { textAt } from '../../util/field-path.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import { Unsupported } from '../unsupported.ts';
import { directorySource } from './directory.ts';
import { keelsonSource } from './keelson.ts';
import { expectUnderReview } from './revision.ts';
import type { Source, SourceContext } from './source.ts';
import { folderOf, sourcesOf, withOverrides } from './spec.ts';

const TYPES = ['helm', 'kustomize', 'directory', 'plugin'] as const;

/** An Application's sources, each ready to render. Throws Unsupported if keelson cannot render one of them. */
export async function planSources(context: Omit<SourceContext, 'source'>): Promise<Source[]> {
  const all = sourcesOf(context.application.value);
  if (all.length === 0) throw new Unsupported('it has no source that keelson knows');
  const sources: Source[] = [];
  // Among several, one with neither a path nor a chart only lends its files to the others.
  for (const source of all.filter((it) => all.length === 1 || textAt(it, 'path') || textAt(it, 'chart'))) {
    sources.push(await planSource({ ...context, source }));
  }
  return sources;
}

async function planSource(context: SourceContext): Promise<Source> {
  const { tree, name } = context;
  if (textAt(context.source, 'chart')) return (await import('./helm.ts')).helmSource(context);
  expectUnderReview(context.source, 'its source is', context);
  const folder = folderOf(context.source);
  if (tree.kind(folder) !== 'folder') {
    throw new FileError(
      `the source path ${tree.display(folder)} is not a folder`,
      "correct the Application's path, or remove the Application",
    );
  }

  const source = withOverrides(context.source, tree, name);
  const resolved = { ...context, source };
  switch (statedType(source) ?? discoveredType(resolved)) {
    case 'directory':
      return directorySource(resolved);
    case 'helm':
      return (await import('./helm.ts')).helmSource(resolved);
    case 'kustomize':
      return (await import('./kustomize.ts')).kustomizeSource(resolved);
    case 'plugin':
      if (textAt(source, 'plugin', 'name').startsWith('keelson') || findAppFile({ tree, path: folder }))
        return keelsonSource(resolved);
      throw new Unsupported(`it uses the plugin ${textAt(source, 'plugin', 'name') || 'that discovery finds'}`);
  }
}

function statedType(source: JsonObject): (typeof TYPES)[number] | undefined {
  const [type, other] = TYPES.filter((key) => {
    const block = source[key];
    return (
      isObject(block) &&
      (key === 'plugin' || Object.values(block).some((it) => it && (!isObject(it) || Object.keys(it).length > 0)))
    );
  });
  if (other) throw new NoAnswerError(`its source has both ${type} and ${other}`, 'keep one of them');
  return type;
}

function discoveredType({ source, tree }: SourceContext): (typeof TYPES)[number] {
  const folder = folderOf(source);
  const names = tree.list(folder);
  if (names.some((name) => isKustomizationName(posix.join(folder, name)))) return 'kustomize';
  return names.some((name) => name.endsWith('Chart.yaml')) ? 'helm' : 'directory';
}

/** Where two sources hold the same object, the later wins. */
export function joinSources(parts: readonly RenderedApp[]): RenderedApp {
  if (parts.length === 1) return parts[0]!;
  const lastSource = new Map(
    parts.flatMap((part) => part.manifests.map(({ value }) => [identityOf(value), part] as const)),
  );
  const { origins: _origins, ...main } = parts.find(({ app }) => app) ?? parts[0]!;
  return {
    ...main,
    manifests: parts.flatMap((part) =>
      part.manifests.filter(({ value }) => lastSource.get(identityOf(value)) === part),
    ),
    findings: parts.flatMap(({ findings }) => findings),
    crds: parts.flatMap(({ crds }) => crds),
  };
}
