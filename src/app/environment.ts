import { NoAnswerError } from '../files/errors.ts';
import { InputError, type Finding } from '../manifest/finding.ts';
import { entriesOf, findingFor, nodeAt, sourcedMap, type Sourced } from '../manifest/sourced.ts';
import { didYouMean } from '../manifest/suggest.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { compileSchema } from '../schema/json-schema.ts';
import type { Schema } from '../schema/schema.ts';
import { expectMap, type AppFile } from './app-file.ts';
import { APP_SCHEMA, ENVIRONMENT_SCHEMA } from './app-schema.ts';
import { findingsIn, invalidAt } from './findings.ts';
import { mergeOver, withoutRemoved } from './merge.ts';

/**
 * The app's settings with one environment merged over them. A key that is unknown is reported in `findings`,
 * so that the rest of the app can still be checked; anything worse is thrown.
 */
export async function settingsFor(
  file: AppFile,
  environment: string | undefined,
): Promise<{ settings: Sourced; findings: Finding[] }> {
  checkChoice(file, environment);
  const app = new Map(entriesOf(file.document));
  app.delete('environments');
  const layers: [Sourced, Schema][] = [
    [sourcedMap(app, file.document), APP_SCHEMA],
    ...lineage(file, environment).map((layer): [Sourced, Schema] => [layer, ENVIRONMENT_SCHEMA]),
  ];

  const findings: Finding[] = [];
  let merged: Sourced | undefined;
  for (const [written, schema] of layers) {
    try {
      const layer = file.references.resolve(written, environment);
      findings.push(...(await checkAgainst(schema, withoutRemoved(layer))));
      merged = mergeOver(merged, layer);
    } catch (error) {
      throw new InputError([...findings, ...findingsIn(error, written)]);
    }
  }
  if (findings.some(({ rule }) => rule !== 'unknown-field')) throw new InputError(findings);
  return { settings: withoutRemoved(merged!), findings };
}

export async function checkAgainst(schema: Schema, document: Sourced): Promise<Finding[]> {
  const problems = (await compileSchema(schema))(document.value);
  return problems.map((problem) => findingFor(document, explainScalar(document, problem)));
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

/** The chosen environment, after the ones that it extends. */
function lineage({ environments, references }: AppFile, chosen: string | undefined): Sourced[] {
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
    if (!environments.has(name))
      throw invalidAt(parent, 'extends', `there is no environment ${name}`, didYouMean(name, environments.keys()));
  }
  return [...layers.values()].reverse();
}
