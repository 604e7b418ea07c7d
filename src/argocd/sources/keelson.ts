import { posix } from 'node:path';
import { readAppFile } from '../../app/app-file.ts';
import { valueAt } from '../../util/field-path.ts';
import { dependenciesOf } from '../../workspace/dependencies.ts';
import { renderApp, withNamespace } from '../../workspace/rendered.ts';
import { readParameters } from '../plugin/parameters.ts';
import { destinationOf } from './plain.ts';
import type { Source, SourceContext } from './source.ts';
import { folderOf } from './spec.ts';

export async function keelsonSource({ source, tree, application, rootName }: SourceContext): Promise<Source> {
  const folder = { tree, path: folderOf(source) };
  const name = folder.path === '.' ? rootName : posix.basename(folder.path);
  const { env, values, set } = readParameters(valueAt(source, ['plugin', 'parameters']) ?? null);
  const reach = await dependenciesOf(
    { folder, name },
    env,
    values.map((path) => tree.join(folder.path, path)),
  );
  for (const path of reach.paths) tree.reads.add(path);
  const namespace = destinationOf(application);
  return {
    app: { folder: folder.path, environment: env },
    async render(run) {
      const plugin = run.fork({ options: { values, set, argocdFacts: { namespace } }, home: folder });
      const desired = await renderApp(readAppFile(folder, name), env, plugin);
      return withNamespace(desired, desired.facts.namespace ?? namespace);
    },
  };
}
