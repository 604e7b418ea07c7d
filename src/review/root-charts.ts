import { posix } from 'node:path';
import { API_VERSION } from '../argocd/constants.ts';
import type { ApplicationContext } from '../argocd/sources/source.ts';
import { SourceText } from '../files/source-text.ts';
import type { FileTree } from '../files/tree.ts';
import { Dependencies, recordDependencies } from '../workspace/dependencies.ts';
import { sourced } from '../yaml/sourced.ts';
import type { Definitions } from './definitions.ts';
import type { Side } from './side.ts';
import type { Plan, ReviewTarget } from './target.ts';

type Context = Omit<ApplicationContext, 'source' | 'application' | 'name' | 'tree'>;

/**
 * The charts that define Applications and that none of `apps` reads. The root of an app of apps is often created
 * with the argocd command or by Terraform, so nothing in the repository names it.
 */
export async function rootCharts(
  side: Side,
  definitions: readonly Definitions[],
  apps: readonly ReviewTarget[],
  context: Context,
): Promise<ReviewTarget[]> {
  const read = new Dependencies(new Set(apps.flatMap(({ plan }) => [...(plan.reach?.paths ?? [])])));
  const charts = side.files.filter((file) => posix.basename(file) === 'Chart.yaml').map((file) => posix.dirname(file));
  const byTemplates = new Map(charts.map((chart) => [posix.join(chart, 'templates'), chart]));
  const paths = definitions
    .filter(({ file }) => !read.includes(file))
    .flatMap(({ file }) => byTemplates.get(/^(.*\/)?templates(?=\/)/.exec(file)?.[0] ?? '') ?? []);

  const roots: ReviewTarget[] = [];
  for (const path of new Set(paths)) {
    const { value: plan } = await side.trace(`root chart ${path}`, (tree) => withDefaultValues(path, tree, context));
    roots.push({ name: path, path, environment: undefined, lineage: [posix.join(path, 'Chart.yaml')], plan });
  }
  return roots;
}

async function withDefaultValues(path: string, tree: FileTree, context: Context): Promise<Plan> {
  const { chartSource } = await import('../argocd/sources/helm.ts');
  const name = 'root';
  const source = { path };
  const application = sourced(
    {
      apiVersion: API_VERSION,
      kind: 'Application',
      metadata: { name },
      spec: { source, destination: { namespace: 'argocd' } },
    },
    { source: new SourceText(tree.display(path), ''), start: 0, end: 0 },
  );
  const chart = chartSource({ ...context, source, application, name, tree }, { tree, path });
  await recordDependencies(chart);
  return { reach: new Dependencies(tree.reads), render: (run) => chart.render(run) };
}
