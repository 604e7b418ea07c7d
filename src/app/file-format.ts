// What the files in keelson's own formats have in common.
import type { Finding } from '../findings/finding.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { compileSchema } from '../schema/json-schema.ts';
import type { Schema } from '../schema/schema.ts';
import { findingFor, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { invalidAt } from './findings.ts';

/** Comes before the schema check, which would take a later format's keys for mistakes. `files` is a plural: "locks". */
export function refuseLaterVersion(document: Sourced, newest: number, files: string): void {
  const version = nodeAt(document, 'version');
  if (typeof version?.value !== 'number' || version.value <= newest) return;
  throw invalidAt(version, 'format-version', `this keelson reads ${files} up to version ${newest}`, 'upgrade keelson');
}

export async function checkAgainst(schema: Schema, document: Sourced): Promise<Finding[]> {
  const problems = (await compileSchema(schema))(document.value);
  return problems.map((problem) => findingFor(document, explainScalar(document, problem)));
}
