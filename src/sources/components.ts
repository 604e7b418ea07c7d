import type { App, Component } from '../app/app.ts';
import type { Facts } from '../app/facts.ts';
import { findingsIn, invalidAt } from '../app/findings.ts';
import { fillLiveValues, mergeValues, type Overrides } from '../app/values.ts';
import type { Place } from '../files/repository.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import { joinOutputs, type Output } from '../kube/output.ts';
import { ciphertextInValues, warnOfCiphertext } from '../kube/sops.ts';
import { learnWriteOnly } from '../secrets/values.ts';
import { findBuiltIn, isBuiltInFile, namesFolder, suggestBuiltIn } from '../template/built-in.ts';
import { TemplateError } from '../template/error.ts';
import type { OutputSize } from '../template/limits.ts';
import type { Template } from '../template/template.ts';
import { itemsOf, locationOf, type Sourced } from '../yaml/sourced.ts';
import { manifestFiles, readPlainFile } from './manifests.ts';
import type { ToolContext } from './tool/workspace.ts';

export interface RenderContext extends Omit<ToolContext, 'at'> {
  app: App;
  facts: Facts;
  overrides: Overrides;
  outputSize: OutputSize;
  /** The templates that this run has loaded, by their folder's name in reports. */
  templates: Map<string, Promise<Template>>;
}

export async function renderComponent(component: Component, context: RenderContext): Promise<Output> {
  const output = await renderSource(component, context).catch((error: unknown) => ({
    manifests: [],
    findings: findingsIn(error, component.source).map((it) => whereEditable(it, component)),
  }));
  if (component.patches.length === 0) return warnOfCiphertext(output);
  return warnOfCiphertext((await import('./patch/patches.ts')).applyPatches(output, component, context));
}

async function renderSource(component: Component, context: RenderContext): Promise<Output> {
  const { type, source, key: at } = component;
  switch (type) {
    case 'manifests':
      return readPaths(itemsOf(source), context);
    case 'helm':
      return (await import('./helm/component.ts')).renderHelmComponent(component, { ...context, at });
    case 'kustomize':
      return (await import('./kustomize/kustomize.ts')).renderKustomize(context.app.placeOf(source), {
        ...context,
        at,
      });
    case 'template':
      return renderTemplate(component, context);
  }
}

/** The plain manifests at the paths that an app file lists. */
export function readPaths(paths: readonly Sourced[], { app, masker }: Pick<RenderContext, 'app' | 'masker'>): Output {
  return joinOutputs(
    paths.flatMap((path) => {
      try {
        return manifestFiles(app.placeOf(path)).map((source) => withNoneLost(readPlainFile(source, masker)));
      } catch (error) {
        return { manifests: [], findings: [...findingsIn(error, path)] };
      }
    }),
  );
}

/** Of two objects with no --- between them kubectl keeps the second, and Argo CD would prune the first. */
function withNoneLost({ manifests, findings }: Output): Output {
  const isSecondKind = ({ rule, excerpt }: Finding): boolean =>
    rule === 'duplicate-key' && /^kind\s*:/.test(excerpt?.text ?? '');
  const hint = 'put --- between the two objects';
  return { manifests, findings: findings.map((it) => (isSecondKind(it) ? { ...it, severity: 'error', hint } : it)) };
}

/** Nobody can edit a built-in template, so what is found in one is placed at the component that uses it. */
export function whereEditable(finding: Finding, component: Component): Finding {
  return isBuiltInFile(finding.file) ? { ...finding, ...locationOf(component.key) } : finding;
}

export async function templateOf(
  { source }: Component,
  { app, templates }: Pick<RenderContext, 'app' | 'templates'>,
): Promise<Template> {
  const { tree, path } = templateFolder(source as Sourced<string>, app);
  const { loadTemplate } = await import('../template/template.ts');
  const name = tree.display(path);
  if (!templates.has(name)) templates.set(name, loadTemplate(tree, path));
  return templates.get(name)!;
}

function templateFolder(name: Sourced<string>, app: App): Place {
  const folder = namesFolder(name.value) ? app.placeOf(name) : findBuiltIn(name.value);
  if (!folder)
    throw invalidAt(
      name,
      'unknown-template',
      `there is no built-in template ${name.value}`,
      suggestBuiltIn(name.value),
    );
  return folder;
}

function keepSchema(error: unknown): { values: Template['values']; findings: readonly Finding[] } {
  if (error instanceof TemplateError && error.values) return { values: error.values, findings: error.findings };
  throw error;
}

async function renderTemplate(component: Component, context: RenderContext): Promise<Output> {
  const { app, facts, overrides, masker } = context;
  const template = await templateOf(component, context).catch(keepSchema);
  const { schema } = template.values;
  const { values: given, unknown } = fillLiveValues(mergeValues(component, schema, overrides), component.name, facts);
  learnWriteOnly(given, schema, masker);
  const { values, findings } = template.values.resolve(
    given,
    unknown.map(({ path }) => path),
  );
  // The defaults may hold more.
  const secrets = learnWriteOnly(values, schema, masker);
  if ('findings' in template) throw new InputError([...findings, ...template.findings]);
  masker.addWriteOnlyNames(template.secretNames);
  const encrypted = ciphertextInValues(given);
  if (findings.some(isError)) throw new InputError([...findings, ...encrypted]);
  const manifests = template.render({
    values,
    unknown,
    secrets,
    masker,
    outputSize: context.outputSize,
    component: component.name,
    app: { name: app.name, namespace: facts.namespace, environment: app.environment },
    cluster: { version: () => facts.kubeVersion, hasApi: (api) => facts.hasApi(api) },
  });
  for (const manifest of manifests) masker.addManifest(manifest);
  return { manifests, findings: encrypted };
}
