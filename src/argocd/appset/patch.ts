// An ApplicationSet's `templatePatch`. It is text to the API server, so only Argo CD checks what it renders.
import type { Problem } from '../../findings/finding.ts';
import type { Schema } from '../../schema/schema.ts';
import { strategicMerge } from '../../schema/strategic-merge.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { formatPath, mapsAt, textAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { decodeAsArgocd } from '../../validate/argocd-decoding.ts';
import { TEMPLATE_PATCH_SCHEMA } from '../../validate/argocd-schemas.ts';
import { optionalMap, parseData } from './data.ts';
import type { AppSetContext } from './parameters.ts';

const NAME = 'the rendered templatePatch';

/** Of the lists that a template can set, only the finalizers merge. */
const MERGE_SCHEMA: Schema = {
  properties: { metadata: { properties: { finalizers: { type: 'array', 'x-kubernetes-patch-strategy': 'merge' } } } },
};

/** Argo CD's `applyTemplatePatch`. A patch cannot move an Application to another project. */
export function patched(application: JsonObject, text: string, context: AppSetContext): JsonObject {
  const patch = readPatch(text, context);
  // Go writes the field even when it is empty, so the API server takes a source without one.
  for (const source of mapsAt(patch, 'spec', 'sources')) source.repoURL ??= '';
  const result = strategicMerge(application, patch, MERGE_SCHEMA);
  const { project = '' } = optionalMap(application.spec, "the template's spec");
  if (![project, ''].includes(textAt(patch, 'spec', 'project')))
    context.note?.(`in ${NAME}, Argo CD ignores spec.project; set it in the template`);
  return { ...result, spec: { ...optionalMap(result.spec, `spec in ${NAME}`), project } };
}

function readPatch(text: string, { note, assumedClusters }: AppSetContext): JsonObject {
  const say = (slip: string): void => note?.(`in ${NAME}, ${slip}`);
  const written = optionalMap(parseData(text, NAME, say), NAME);
  const { value, unknown, mistyped } = decodeAsArgocd(written, TEMPLATE_PATCH_SCHEMA);
  for (const problem of unknown) say(ignored(problem));
  const faults = mistyped.map(({ path, message }) => `${formatPath(path)} ${message}`);
  if (faults.length > 0 && !assumedClusters) throw new NoAnswerError(`in ${NAME}, ${faults.join('; ')}`);
  // An assumed cluster lacks the labels that a real one would fill the patch with.
  if (!text.includes('<no value>')) for (const fault of faults) say(fault);
  return value as JsonObject;
}

function ignored({ path, hint }: Problem): string {
  const isOfSpec = path.length === 1 && Object.hasOwn(TEMPLATE_PATCH_SCHEMA.properties!.spec!.properties!, path[0]!);
  const advice = isOfSpec ? 'put it below spec' : hint;
  return `Argo CD ignores ${formatPath(path)}${advice ? `; ${advice}` : ''}`;
}
