import type { App, Component } from '../app/app.ts';
import { fillLiveValues, mergeValues } from '../app/values.ts';
import type { Place } from '../files/repository.ts';
import { InputError, isError, type Finding } from '../findings/finding.ts';
import type { Output } from '../kube/output.ts';
import { ciphertextInValues } from '../kube/sops.ts';
import { learnWriteOnly } from '../secrets/values.ts';
import { TemplateError } from '../template/error.ts';
import { templateFiles } from '../template/partials.ts';
import type { Template } from '../template/template.ts';
import { resolveTemplate } from './resolvers/template.ts';
import { sharedInput, type ComponentContext, type Source } from './source.ts';

export function templateSource(component: Component, app: App): Source<ComponentContext> {
  const files = sharedInput(resolveTemplate(component.source, app), filesOf);
  return { dependencies: () => files.dependencies(), render: (context) => renderTemplate(component, app, context) };
}

function filesOf({ tree, path }: Place): string[] {
  return templateFiles(tree, path);
}

export async function templateOf(
  component: Component,
  app: App,
  templates: ComponentContext['templates'],
): Promise<Template> {
  const { tree, path } = resolveTemplate(component.source, app);
  const { loadTemplate } = await import('../template/template.ts');
  const name = tree.display(path);
  if (!templates.has(name)) templates.set(name, loadTemplate(tree, path));
  return templates.get(name)!;
}

export async function learnTemplateSecrets(component: Component, app: App, context: ComponentContext): Promise<void> {
  const { values, secretNames } = await templateOf(component, app, context.templates);
  learnWriteOnly(mergeValues(component, values.schema, context.overrides), values.schema, context.masker);
  context.masker.addWriteOnlyNames(secretNames);
}

/** A broken template may still have a valid schema, against which the values are checked too. */
function keepSchema(error: unknown): { values: Template['values']; findings: readonly Finding[] } {
  if (error instanceof TemplateError && error.values) return { values: error.values, findings: error.findings };
  throw error;
}

async function renderTemplate(component: Component, app: App, context: ComponentContext): Promise<Output> {
  const { facts, overrides, masker } = context;
  const template = await templateOf(component, app, context.templates).catch(keepSchema);
  const { schema } = template.values;
  const { values: given, unknown } = fillLiveValues(mergeValues(component, schema, overrides), component.name, facts);
  learnWriteOnly(given, schema, masker);
  const { values, findings } = template.values.resolve(
    given,
    unknown.map(({ path }) => path),
  );
  // The schema's defaults may hold secrets too.
  const secrets = learnWriteOnly(values, schema, masker);
  if ('findings' in template) throw new InputError([...findings, ...template.findings]);
  masker.addWriteOnlyNames(template.secretNames);
  const encrypted = [given, values].flatMap(ciphertextInValues).slice(0, 1);
  if (findings.some(isError)) throw new InputError([...findings, ...encrypted]);
  const manifests = template.render({
    values,
    unknown,
    secrets,
    masker,
    outputSize: context.outputSize,
    trace: context.trace?.watchTemplate(component.name, template, values),
    component: component.name,
    app: { name: app.name, namespace: facts.namespace, environment: app.environment },
    cluster: { version: () => facts.kubeVersion, hasApi: (api) => facts.hasApi(api) },
  });
  for (const manifest of manifests) masker.addManifest(manifest);
  return { manifests, findings: [...encrypted, ...template.warnings] };
}
