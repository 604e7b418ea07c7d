// What the files in keelson's own formats have in common.
import type { Finding } from '../findings/finding.ts';
import { explainScalar } from '../schema/ajv-problems.ts';
import { compileSchema } from '../schema/json-schema.ts';
import type { Schema } from '../schema/schema.ts';
import { findingFor, nodeAt, type Sourced } from '../yaml/sourced.ts';
import { invalidAt } from './findings.ts';

export const text = (description: string): Schema => ({ type: 'string', minLength: 1, description });
export const list = (description: string, items: Schema): Schema => ({ type: 'array', items, description });
export const mapOf = (description: string, values: Schema): Schema => ({
  type: 'object',
  additionalProperties: values,
  description,
});
export const fields = (description: string, properties: Record<string, Schema>, required?: string[]): Schema => ({
  type: 'object',
  description,
  properties,
  additionalProperties: false,
  ...(required && { required }),
});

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
