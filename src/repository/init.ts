// `init --repo`: what keelson infers, written down as a repository file with a comment on each guess.
import { realpathSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { withoutLogin } from '../argocd/sources/spec.ts';
import { DiskStorage } from '../files/disk.ts';
import { workTreeOf } from '../files/git.ts';
import { createFiles } from '../files/new-files.ts';
import { isManifestFileName } from '../kube/read.ts';
import { FileError, Unsupported } from '../util/errors.ts';
import { groupBy } from '../util/group.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { wrap } from '../util/wrap.ts';
import type { InputOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';
import { shortName } from './candidates.ts';
import { ANY_CLUSTER, clusterKeysIn } from './clusters.ts';
import { findDeployed, type Deployment, type RepositoryOptions } from './deployment.ts';
import { REPOSITORY_FILE, REPOSITORY_FILE_VERSION } from './file-schema.ts';
import { sourceOf, type InferredRoot } from './infer.ts';

interface ProposedRoot {
  /** The inferred instance that it was found in. */
  from: string | undefined;
  instance: string | undefined;
  source: JsonObject;
  comment: string;
}

const COMMENT_WIDTH = 110;

/** Writes the file at the top of the repository around `folder`, and gives its name. It never overwrites one. */
export function initRepository(folder: string, options: InputOptions & RepositoryOptions): Promise<string> {
  const cwd = realpathSync(options.cwd ?? '.');
  const inside = { ...options, cwd: resolve(cwd, folder) };
  return Run.start(inside, async (run) => {
    const disk = new DiskStorage(workTreeOf(inside.cwd), cwd);
    const name = disk.display(REPOSITORY_FILE);
    if (disk.kind(REPOSITORY_FILE)) throw new FileError(`${name} already exists`, 'edit it, or move it away first');
    createFiles(disk, new Map([[REPOSITORY_FILE, Buffer.from(proposal(await findDeployed(options, run)))]]));
    return name;
  });
}

function proposal(deployment: Deployment): string {
  const { roots, samples, leftOut } = deployment.inferred!;
  const { assumedURL } = deployment.identity;
  const proposed = [
    ...roots.filter(({ type }) => type !== 'file').map((root) => renderedRoot(root, deployment)),
    ...writtenRoots(
      roots.filter(({ type }) => type === 'file'),
      deployment,
    ),
  ];
  const instances = groupBy(proposed, ({ instance }) => instance ?? 'default');
  const lines = [
    ...comment(
      'What this repository deploys, as keelson init --repo inferred it. Check each guess: from now on, an app that fails to render or to validate fails its review.',
    ),
    `version: ${REPOSITORY_FILE_VERSION}`,
    ...(assumedURL === undefined
      ? []
      : [
          '',
          ...comment('Guess: no git remote has this URL, but the paths that Applications give with it are here.'),
          `repoURLs: ${flow([withoutLogin(assumedURL)])}`,
        ]),
    '',
    ...(instances.size > 0
      ? [
          ...comment(
            'One for each Argo CD. Rename them, join those that are one, and remove those that do not exist. Give each the kubeVersion of its clusters, such as "1.34".',
          ),
          'instances:',
        ]
      : comment(
          'No Application was found. If there are some, list what you apply by hand under instances.NAME.roots.',
        )),
    ...[...instances].flatMap(([name, own]) => instanceLines(name, own, deployment)),
    ...(samples.length > 0
      ? [
          '',
          ...comment('Guess: these hold Applications only as test data or examples.'),
          `exclude: ${flow(samples.map((it) => `${it}/**`))}`,
        ]
      : []),
    ...(leftOut.size > 0
      ? [
          '',
          ...comment(
            `No kustomization lists these, so they are taken as not deployed: ${[...leftOut.keys()].join(', ')}`,
          ),
        ]
      : []),
  ];
  return `${lines.join('\n')}\n`;
}

function instanceLines(
  name: string,
  roots: readonly ProposedRoot[],
  { assumedClusters, definitions }: Deployment,
): string[] {
  const { from } = roots[0]!;
  const named = assumedClusters.get(from)?.filter((it) => it !== ANY_CLUSTER) ?? [];
  const keys = clusterKeysIn(definitions.get(from) ?? []);
  const asked = Object.entries(keys ?? {})
    .filter(([, names]) => names.length > 0)
    .map(([map, names]) => `the ${map} ${names.join(', ')}`);
  return [
    `  ${flow(name)}:`,
    '    roots:',
    ...roots.flatMap((root) => [...comment(root.comment, 6), `      - ${flow(root.source)}`]),
    ...(keys
      ? [
          ...comment(
            `Its ApplicationSets run over Argo CD's clusters. List them all${asked.length > 0 ? `, with ${asked.join(' and ')}, where they have them` : ''}. Until then keelson assumes some, and their apps fail nothing.`,
            4,
          ),
          '    # clusters:',
          ...(named.length > 0 ? named : ['NAME']).map((it) => `    #   - ${flow({ name: it, labels: {} })}`),
        ]
      : []),
  ];
}

function renderedRoot(root: InferredRoot, { apps }: Deployment): ProposedRoot {
  const { type, file, instance, guess } = root;
  if (root.isStandalone)
    return {
      from: instance,
      instance,
      source: sourceOf(root),
      comment: `Guess: ${guess}. Correct its namespace, or remove it.`,
    };
  const own = apps.filter((app) => app.instance.name === instance && app.lineage[0] === file);
  const found = own.filter(({ isRoot, placeholderFor }) => !isRoot && !placeholderFor);
  const broken = found.filter(({ plan, rendered }) =>
    [plan.error, rendered].some((it) => it instanceof Error && !(it instanceof Unsupported)),
  );
  const remedy = type === 'chart' ? ' Add the values that it is installed with, under helm, or remove it.' : '';
  const outcome =
    found.length === 0
      ? `It leads to no app as it stands.${remedy}`
      : `It leads to ${count(found.length)}${broken.length > 0 ? `, of which ${broken.length} cannot be rendered.${remedy}` : '.'}`;
  return { from: instance, instance, source: sourceOf(root), comment: `Guess: ${whatIsGuessed(root)} ${outcome}` };
}

function whatIsGuessed({ type, valuesFile, guess }: InferredRoot): string {
  if (type === 'chart') return `this chart of Applications is installed with ${valuesFile ?? 'its default values'}.`;
  if (type === 'jsonnet') return 'this Jsonnet of Applications is applied by hand, and takes no variables.';
  return guess
    ? 'this kustomization of Applications is applied too, although no app leads to it. Remove it if it is not.'
    : 'this kustomization of Applications is applied by hand, since no other builds on it.';
}

/** Files of Applications that nothing syncs. A folder that holds nothing else is one root, so that a new file in it counts. */
function writtenRoots(roots: readonly InferredRoot[], { revision }: Deployment): ProposedRoot[] {
  const byFolder = groupBy(roots, ({ file }) => posix.dirname(file));
  const filesIn = groupBy(revision.files.filter(isManifestFileName), (file) => posix.dirname(file));
  const namesIn = (folder: string): string[] => [
    ...new Set(
      byFolder.get(folder)!.flatMap(({ manifests = [] }) => manifests.map(({ value }) => value.metadata.name ?? '')),
    ),
  ];
  const uses = groupBy([...byFolder.keys()].flatMap(namesIn), (name) => name);
  const clashing = [...byFolder.keys()].filter((folder) => namesIn(folder).some((name) => uses.get(name)!.length > 1));
  return [...byFolder].flatMap(([folder, own]) => {
    const paths = folder !== '.' && own.length === filesIn.get(folder)!.length ? [folder] : own.map(({ file }) => file);
    return paths.map((path) => ({
      from: undefined,
      instance: clashing.includes(folder) ? shortName(folder, clashing) : undefined,
      source: { path },
      comment: 'Guess: these Applications are applied by hand, since no app syncs them.',
    }));
  });
}

function count(apps: number): string {
  return apps === 1 ? '1 app' : `${apps} apps`;
}

/** A file's name may hold a line break, which must not end the comment. */
function comment(text: string, indent = 0): string[] {
  return wrap(text.replace(/[\s\u0085]+/g, ' '), COMMENT_WIDTH - indent).map(
    (line) => `${' '.repeat(indent)}# ${line}`,
  );
}

function flow(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (isObject(value))
    return `{${Object.entries(value)
      .map(([key, child]) => `${key}: ${flow(child)}`)
      .join(', ')}}`;
  return isPlain(value) ? value : JSON.stringify(value);
}

/** YAML reads it as the same text without quotes. */
function isPlain(value: Json): value is string {
  return (
    typeof value === 'string' && /^[a-z][\w./-]*$/i.test(value) && !/^(true|false|null|yes|no|on|off|y|n)$/i.test(value)
  );
}
