// Argo CD decodes a `.argocd-source.yaml` without a schema, and drops what it does not know.
import type { SourceText } from '../../files/source-text.ts';
import { withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { emptyFile } from '../../kube/read.ts';
import { isCutShort } from '../../kube/resemblance.ts';
import { decodeAsArgocd } from '../../validate/argocd-decoding.ts';
import { SOURCE_SCHEMA } from '../../validate/argocd-schemas.ts';
import { readDocuments } from '../../yaml/read.ts';
import { findingFor } from '../../yaml/sourced.ts';

/** The line is left out: it may hold a parameter's secret. */
export function overrideWarnings(file: SourceText): Finding[] {
  if (isCutShort(file.text)) return [emptyFile(file.name, 'this file is empty')];
  const [document] = readDocuments(file);
  return decodeAsArgocd(document?.value ?? null, SOURCE_SCHEMA).unknown.map((problem) =>
    withoutExcerpt(findingFor(document!, problem)),
  );
}
