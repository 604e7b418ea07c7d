import { errorAt, InputError, type Finding } from '../findings/finding.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { compileSchema } from '../schema/json-schema.ts';
import type { Schema } from '../schema/schema.ts';
import { NoAnswerError } from '../util/errors.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { didYouMean } from '../util/suggest.ts';
import { entriesOf, findingFor, locationOf, nodeAt, sourcedMap, type Sourced } from '../yaml/sourced.ts';
import { expectMap, type AppFile } from './app-file.ts';
import { APP_SCHEMA, ENVIRONMENT_SCHEMA } from './app-schema.ts';
import { findingsIn, invalidAt } from './findings.ts';
import { blankRemovals, mergeOver, withoutRemoved } from './merge.ts';
import { isFileReference, variesByEnvironment, type BrokenReference } from './references.ts';

/** The top of the app file, or one environment, with its references resolved. */
export interface Layer {
  environment: string | undefined;
  settings: Sourced;
}

/**
 * The app's settings with one environment merged over them. A key that is unknown is reported in `findings`,
 * so that the rest of the app can still be checked; anything worse is thrown.
 */
export async function settingsFor(
  file: AppFile,
  environment: string | undefined,
): Promise<{ settings: Sourced; layers: Layer[]; findings: Finding[] }> {
  checkChoice(file, environment);
  const app = new Map(entriesOf(file.document));
  app.delete('environments');
  const chosen = extendsChain(file, environment);
  const top: [undefined, Sourced] = [undefined, sourcedMap(app, file.document)];

  const findings: Finding[] = [];
  const layers: Layer[] = [];
  let merged: Sourced | undefined;
  let isResolved = true;
  // An environment that disables a component, or replaces a value, need not have the file that the others use for it.
  const deferred: BrokenReference[] = [];
  const defer = (broken: BrokenReference): boolean => {
    const isDeferred =
      broken.path[0] === 'components' && broken.path[2] === 'values' && variesByEnvironment(broken.node);
    if (isDeferred) deferred.push(broken);
    return isDeferred;
  };
  for (const [name, written] of [top, ...[...chosen].reverse()]) {
    const schema = name === undefined ? APP_SCHEMA : ENVIRONMENT_SCHEMA;
    try {
      const layer = file.references.resolve(written, environment, defer);
      findings.push(...(await checkLayer(schema, layer)));
      if (merged && isResolved) findings.push(...unknownRemovals(layer, merged), ...blankRemovals(layer, merged));
      merged = mergeOver(merged, layer);
      layers.push({ environment: name, settings: layer });
    } catch (error) {
      isResolved = false;
      findings.push(...findingsIn(error, written), ...(await checkLayer(schema, written)));
    }
  }
  const needed = deferred.filter(({ path }) => !isResolved || isStillUsed(merged, path));
  findings.push(...needed.flatMap((it) => it.findings));
  const isUsable = isResolved && needed.length === 0 && findings.every(({ rule }) => rule === 'unknown-field');
  findings.push(...(await checkOtherEnvironments(file, chosen)));
  if (!isUsable) throw new InputError(findings);
  return { settings: withoutRemoved(merged!), layers, findings };
}

function isStillUsed(settings: Sourced | undefined, path: FieldPath): boolean {
  const node = nodeAt(settings, ...path);
  return (
    node !== undefined && isFileReference(node) && nodeAt(settings, ...path.slice(0, 2), 'enabled')?.value !== false
  );
}

/** Their references are not followed: a render must not depend on the files that another environment names. */
async function checkOtherEnvironments(file: AppFile, chosen: ReadonlyMap<string, Sourced>): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, layer] of file.environments) {
    if (chosen.has(name) || layer.value === null) continue;
    findings.push(...(await checkLayer(ENVIRONMENT_SCHEMA, layer)));
    const parent = nodeAt(layer, 'extends');
    if (typeof parent?.value === 'string' && !file.environments.has(parent.value))
      findings.push(...unknownParent(parent as Sourced<string>, file).findings);
  }
  return findings;
}

function unknownParent(parent: Sourced<string>, { environments }: AppFile): InputError {
  const name = parent.value;
  return invalidAt(parent, 'extends', `there is no environment ${name}`, didYouMean(name, environments.keys()));
}

function checkChoice({ document, environments }: AppFile, environment: string | undefined): void {
  if (environment === undefined ? environments.size === 0 : environments.has(environment)) return;
  const file = document.source.name;
  const choices = environments.size > 0 ? `choose one of ${[...environments.keys()].join(', ')}` : undefined;
  if (environment === undefined) throw new NoAnswerError(`${file} has environments, so it needs --env`, choices);
  throw new NoAnswerError(
    `${file} has no environment ${environment}`,
    didYouMean(environment, environments.keys()) ?? choices,
  );
}

/** The chosen environment, and then the ones that it extends. */
function extendsChain(file: AppFile, chosen: string | undefined): Map<string, Sourced> {
  const { environments, references } = file;
  const layers = new Map<string, Sourced>();
  for (let name = chosen; name !== undefined;) {
    const layer = references.follow(environments.get(name)!, chosen);
    expectMap(layer, `environment ${name}`);
    layers.set(name, sourcedMap(entriesOf(layer), layer));
    const written = nodeAt(layer, 'extends');
    const parent = written && references.follow(written, chosen);
    if (typeof parent?.value !== 'string') break;
    name = parent.value;
    if (layers.has(name))
      throw invalidAt(parent, 'extends', `environments extend each other: ${[...layers.keys(), name].join(' → ')}`);
    if (!environments.has(name)) throw unknownParent(parent as Sourced<string>, file);
  }
  return layers;
}

/** What is wrong with the top of an app file, or with one environment. References still in it are not followed. */
async function checkLayer(schema: Schema, layer: Sourced): Promise<Finding[]> {
  const check = await compileSchema(schema);
  // Any key may be null, which removes it, but a misspelt one would remove nothing.
  const misspeltRemovals = check(layer.value).filter(
    ({ rule, path }) => rule === 'unknown-field' && valueAt(layer.value, path) === null,
  );
  return [...check(withoutRemoved(layer).value), ...misspeltRemovals]
    .filter(({ path }) => !passesReference(layer, path))
    .map((problem) => findingFor(layer, explainScalar(layer, problem)));
}

/** Reports the removal of a component that does not exist. It is likely a typo, which would leave the real one in place. */
function unknownRemovals(layer: Sourced, base: Sourced): Finding[] {
  const known = entriesOf(nodeAt(base, 'components'));
  return [...entriesOf(nodeAt(layer, 'components'))]
    .filter(([name, { node }]) => node.value === null && !known.has(name))
    .map(([name, { key }]) =>
      errorAt(
        locationOf(key),
        'unknown-field',
        `there is no component ${name} to remove`,
        didYouMean(name, known.keys()),
      ),
    );
}

function passesReference(node: Sourced | undefined, [step, ...rest]: FieldPath): boolean {
  if (!node) return false;
  return isFileReference(node) || (step !== undefined && passesReference(nodeAt(node, step), rest));
}
