import { posix } from 'node:path';
import { findAppFile, readAppFile } from '../../app/app-file.ts';
import type { StatedFacts } from '../../app/facts.ts';
import type { Place } from '../../files/repository.ts';
import { warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import type { Manifest } from '../../kube/object.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { Unsupported } from '../../util/errors.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import { dependenciesOf } from '../../workspace/dependencies.ts';
import { renderApp, withNamespace, type RenderedApp } from '../../workspace/rendered.ts';
import { locationOf } from '../../yaml/sourced.ts';
import { readParameters } from '../plugin/parameters.ts';
import { asKubeVersionVariable } from '../plugin/sidecar.ts';
import type { ApplicationContext, ApplicationSource } from './source.ts';
import { destinationOf, nameNodeOf } from './spec.ts';

/** keelson's own plugin is the only one that it can run. */
export function pluginSource(context: ApplicationContext, folder: Place): ApplicationSource {
  const { source, application, rootName } = context;
  const plugin = textAt(source, 'plugin', 'name');
  if (!plugin.startsWith('keelson') && !findAppFile(folder))
    throw new Unsupported(`it uses the plugin ${plugin || 'that discovery finds'}`);
  const warnings = plugin && !plugin.includes('keelson') ? [otherPlugin(plugin, application)] : [];
  const { tree, path } = folder;
  const name = path === '.' ? rootName : posix.basename(path);
  const { env, values, set } = readParameters(valueAt(source, ['plugin', 'parameters']) ?? null);
  const namespace = destinationOf(application);
  return {
    app: { folder: path, environment: env },
    async dependencies() {
      const valueFiles = values.map((file) => tree.join(path, file));
      const { paths } = await dependenciesOf({ folder, name }, env, valueFiles);
      return [...paths].map((read) => ({ tree, path: read }));
    },
    async render(run) {
      const renderWith = async (facts: StatedFacts): Promise<RenderedApp> => {
        const fork = run.fork({ options: { values, set, argocdFacts: { ...facts, namespace } }, home: folder });
        const rendered = await renderApp(readAppFile(folder, name), env, fork);
        const findings = [...warnings, ...rendered.findings];
        return withNamespace({ ...rendered, findings }, rendered.facts.namespace ?? namespace);
      };
      const { kubeVersion = context.kubeVersion, apiVersions = context.apiVersions } = run.options.argocdFacts ?? {};
      const rendered = await renderWith({ kubeVersion: asKubeVersionVariable(kubeVersion), apiVersions });
      const unknown = rendered.findings.find(({ rule }) => rule === 'unknown-fact');
      if (!unknown || rendered.app!.settings.value.clusterFacts !== 'argocd') return rendered;
      // Argo CD will know, so this is no fault of the app.
      const assumed = { kubeVersion: kubeVersion ?? loadCatalog().version, apiVersions: apiVersions ?? [] };
      const reason = `only Argo CD knows its cluster, so it was rendered for Kubernetes ${assumed.kubeVersion} and the APIs that are stated`;
      return { ...(await renderWith(assumed)), omissions: [{ file: unknown.file, reason }] };
    },
  };
}

/** Only a warning, since keelson may be installed under any name. */
function otherPlugin(plugin: string, application: Manifest): Finding {
  const message = `it names the plugin ${plugin}, and was rendered with keelson, since its folder has an app file`;
  const at = withoutExcerpt(locationOf(nameNodeOf(application)));
  return warningAt(
    at,
    'application-mismatch',
    message,
    "correct the plugin's name, unless keelson is installed under it",
  );
}
