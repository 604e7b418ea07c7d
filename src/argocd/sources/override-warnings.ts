// Argo CD decodes a `.argocd-source.yaml` without a schema, and drops what it does not know.
import type { SourceText } from '../../files/source-text.ts';
import { withoutExcerpt, type Finding, type Problem } from '../../findings/finding.ts';
import { ignoredDocument, yamlSlips } from '../../kube/slips.ts';
import { decodeAsArgocd } from '../../validate/argocd-decoding.ts';
import { SOURCE_SCHEMA } from '../../validate/argocd-schemas.ts';
import { readDocuments } from '../../yaml/read.ts';
import { entriesOf, findingFor } from '../../yaml/sourced.ts';
import { LOCATION_FIELDS } from './spec.ts';

/** The line is left out: it may hold a parameter's secret. */
export function overrideWarnings(file: SourceText): Finding[] {
  const [document] = readDocuments(file);
  const { unknown, mistyped } = decodeAsArgocd(document?.value ?? null, SOURCE_SCHEMA);
  const located = LOCATION_FIELDS.filter((key) => document && entriesOf(document).has(key));
  const problems = [...unknown, ...located.map(ignoredLocation), ...mistyped.map(undecodable)];
  return [
    ...yamlSlips(file),
    ...ignoredDocument(file, 'Argo CD'),
    ...problems.map((problem) => withoutExcerpt(findingFor(document!, problem))),
  ];
}

function ignoredLocation(key: string): Problem {
  const [message, hint] = [`Argo CD ignores the field ${key} in this file`, 'set it in the Application'];
  return { rule: 'unknown-field', severity: 'warning', path: [key], part: 'key', message, hint };
}

function undecodable(problem: Problem): Problem {
  return { ...problem, severity: 'warning', message: `Argo CD cannot decode this, which ${problem.message}` };
}
