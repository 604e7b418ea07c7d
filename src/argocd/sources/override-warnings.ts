// Argo CD decodes a `.argocd-source.yaml` without a schema, and drops what it does not know.
import type { SourceText } from '../../files/source-text.ts';
import { withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { yamlSlips } from '../../kube/slips.ts';
import { decodeAsArgocd } from '../../validate/argocd-decoding.ts';
import { SOURCE_SCHEMA } from '../../validate/argocd-schemas.ts';
import { readDocuments } from '../../yaml/read.ts';
import { findingFor } from '../../yaml/sourced.ts';

/** The line is left out: it may hold a parameter's secret. */
export function overrideWarnings(file: SourceText): Finding[] {
  const [document] = readDocuments(file);
  const { unknown } = decodeAsArgocd(document?.value ?? null, SOURCE_SCHEMA);
  return [...yamlSlips(file), ...unknown.map((problem) => withoutExcerpt(findingFor(document!, problem)))];
}
