import { describeObject, type KubeObject } from '../../kube/object.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { isObject, mapValues, own, type JsonObject } from '../../util/json.ts';
import { API_VERSION, FINALIZER } from '../constants.ts';
import { tooMuchWork } from './budget.ts';
import { optionalMap, optionalMaps, optionalString } from './data.ts';
import { generate } from './generators.ts';
import { isTrue } from './go/value.ts';
import { madeOf } from './origins.ts';
import type { AppSetContext } from './parameters.ts';
import { patched } from './patch.ts';
import { Renderer } from './renderer.ts';

/**
 * The Applications that Argo CD makes of an ApplicationSet.
 * Throws `Unsupported` where keelson cannot tell, and a `NoAnswerError` where Argo CD would refuse the set.
 */
export async function expandApplicationSet(set: KubeObject, context: AppSetContext): Promise<KubeObject[]> {
  try {
    const applications = applicationsOf(set, context);
    checkNames(applications);
    return applications;
  } catch (error) {
    // The engine's own limits: a string too long to hold, or nesting too deep for the stack.
    if (error instanceof RangeError) throw tooMuchWork();
    if (error instanceof NoAnswerError) throw new NoAnswerError(`${describeObject(set)}: ${error.message}`, error.hint);
    throw error;
  }
}

function applicationsOf(set: KubeObject, context: AppSetContext): KubeObject[] {
  const spec = optionalMap(set.spec, 'spec');
  const renderer = new Renderer(spec);
  const generated = optionalMaps(spec.generators, 'generators').flatMap((item) => generate(item, renderer, context));
  return generated.flatMap(({ template: override, sets }) => {
    const template = mergeTemplates(optionalMap(spec.template, 'template'), override);
    return sets.map((parameters) => {
      const rendered = render(template, parameters, spec, renderer);
      const patch = renderer.text(optionalString(spec.templatePatch, 'templatePatch'), parameters);
      return madeOf([parameters], inNamespaceOf(set, patched(rendered, patch, context)));
    });
  });
}

/** Argo CD's `mergeGeneratorTemplate`: what a generator's template leaves empty comes from the set's. */
function mergeTemplates(base: JsonObject, override: JsonObject): JsonObject {
  const filled = mapValues(override, (value, key) => {
    const under = own(base, key);
    if (isObject(under) && isObject(value)) return mergeTemplates(under, value);
    return isTrue(value) ? value : (under ?? value);
  });
  return { ...base, ...filled };
}

function render(
  template: JsonObject,
  parameters: JsonObject,
  { syncPolicy }: JsonObject,
  renderer: Renderer,
): JsonObject {
  // Without parameters Argo CD takes the template unrendered.
  if (!isTrue(parameters)) return template;
  const application = renderer.deep(template, parameters);
  const metadata = optionalMap(application.metadata, "the template's metadata");
  const preserves = optionalMap(syncPolicy, 'syncPolicy').preserveResourcesOnDeletion === true;
  if (preserves || isTrue(metadata.finalizers)) return application;
  return { ...application, metadata: { ...metadata, finalizers: [FINALIZER] } };
}

function inNamespaceOf({ metadata: { namespace } }: KubeObject, application: JsonObject): KubeObject {
  const { namespace: _, ...metadata } = optionalMap(application.metadata, 'metadata');
  return {
    apiVersion: API_VERSION,
    kind: 'Application',
    metadata: { ...metadata, ...(namespace !== undefined && { namespace }) },
    spec: application.spec!,
  };
}

function checkNames(applications: KubeObject[]): void {
  const names = new Set<string>();
  for (const { metadata } of applications) {
    const name = optionalString(metadata.name, "an Application's name");
    if (name === '') throw new NoAnswerError('an Application has no name');
    if (names.has(name)) throw new NoAnswerError(`two Applications are named ${name}`);
    names.add(name);
  }
}
