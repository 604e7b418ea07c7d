import type { App, Component } from '../app/app.ts';
import type { Finding } from '../findings/finding.ts';
import { warnOfCiphertext } from '../kube/sops.ts';
import { isBuiltInFile } from '../template/built-in.ts';
import { itemsOf, locationOf } from '../yaml/sourced.ts';
import { manifestsSource } from './manifests.ts';
import { ignoringInputErrors, sourceAt, type ComponentContext, type Source } from './source.ts';
import { learnTemplateSecrets, templateSource } from './template.ts';

type ComponentSource = Source<ComponentContext>;

const SOURCES: Record<
  Component['type'],
  (component: Component, app: App) => ComponentSource | Promise<ComponentSource>
> = {
  template: templateSource,
  manifests: ({ source }, app) => manifestsSource(itemsOf(source), app),
  helm: async (component, app) => (await import('./helm/component.ts')).helmComponentSource(component, app),
  kustomize: async ({ source, key }, app) =>
    (await import('./kustomize/kustomize.ts')).kustomizeSource(app.placeOf(source), key),
};

/** A component's source, with its patches applied. */
export function componentSource(component: Component, app: App): ComponentSource {
  const source = sourceAt(component.source, () => SOURCES[component.type](component, app));
  return {
    ...source,
    async render(context) {
      const { manifests, findings } = await source.render(context);
      const output = { manifests, findings: findings.map((it) => whereEditable(it, component)) };
      if (component.patches.length === 0) return warnOfCiphertext(output);
      return warnOfCiphertext((await import('./patch/patches.ts')).applyPatches(output, component, context));
    },
  };
}

/** A disabled component's objects may still be live, with its secrets in them. Its files need not be whole, or there. */
export async function learnSecretsOfDisabled(component: Component, app: App, context: ComponentContext): Promise<void> {
  await ignoringInputErrors(async () => {
    if (component.type === 'template') await learnTemplateSecrets(component, app, context);
    if (component.type === 'helm') (await import('./helm/component.ts')).learnHelmSecrets(component, app, context);
  });
}

/** Nobody can edit a built-in template, so a finding in one is reported at the component that uses it. */
export function whereEditable(finding: Finding, component: Component): Finding {
  return isBuiltInFile(finding.file) ? { ...finding, ...locationOf(component.key) } : finding;
}
