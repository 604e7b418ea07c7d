import { ACROSS_OBJECTS } from './across-objects.ts';
import { RULES } from './rules/index.ts';

const SCHEMA_RULES = {
  'unknown-kind': 'A kind in a built-in API group exists.',
  'removed-api': 'The Kubernetes version still serves the API.',
  'deprecated-api': 'The API is not deprecated.',
  'too-new': 'The Kubernetes version already has the API or field.',
  'removed-field': 'The Kubernetes version still has the field.',
  'unknown-field': 'The schema has the field.',
  'wrong-type': 'A value has the type that the schema gives it.',
  required: 'A required field is set.',
  enum: 'A value is one of those that the schema allows.',
  quantity: 'A quantity is a number with a unit that Kubernetes knows.',
  base64: 'Binary data is base64.',
  timestamp: 'A time is in RFC 3339 form.',
  range: "A number is within the schema's bounds.",
  length: "A string, list or map is within the schema's bounds.",
  pattern: "A string matches the schema's pattern.",
  format: "A string has the schema's format.",
  'one-of': "A value matches exactly one of the schema's alternatives.",
  contains: 'A list has the item that its schema requires.',
  'not-allowed': 'A value is not in a form that the schema excludes.',
  'duplicate-item': 'The items of a set, and the keys of a keyed list, differ.',
  cel: "A custom resource meets its CRD's CEL rules.",
  'invalid-schema': "A custom resource's CRD can be used.",
};

const INPUT_RULES = {
  'duplicate-key': 'A map in a plain manifest has each key once; kubectl takes the last.',
  'duplicate-object': 'An app or a file defines each object once.',
  'unstable-render': 'A Helm chart renders the same each time.',
  'sops-encrypted': 'No value is still encrypted with SOPS.',
  'assumed-namespace': 'An app states its namespace if a Helm chart puts objects in it.',
};

const DIFF_RULES = {
  'unused-allow': "Each entry of an app's `allow` permits a risk that the sync has.",
  'application-mismatch': 'The Application ignores what the ownership annotations leave to others.',
};

/** The rules that can be lowered or skipped, by family, each with what must hold. */
export function ruleFamilies(): Record<string, Record<string, string>> {
  return {
    Input: INPUT_RULES,
    Schema: SCHEMA_RULES,
    'Beyond the schema': Object.fromEntries(RULES.map(({ id, summary }) => [id, summary])),
    'Across objects': ACROSS_OBJECTS,
    'In a diff': DIFF_RULES,
  };
}

export function ruleSummaries(): Map<string, string> {
  return new Map(Object.values(ruleFamilies()).flatMap((family) => Object.entries(family)));
}
