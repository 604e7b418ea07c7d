// What may be shown of a field and of the line that wrote it.
import { maskedContent } from '../diff/content.ts';
import { errorAt } from '../findings/finding.ts';
import type { Manifest } from '../kube/object.ts';
import { isMeantAsSecret } from '../secrets/secret-data.ts';
import { embeddedSecrets, isInSecretData } from '../secrets/embedded.ts';
import { HIDDEN, type Masker } from '../secrets/masker.ts';
import { textAt, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, type Json } from '../util/json.ts';
import { locationOf, nodeAt, type Span } from '../yaml/sourced.ts';

/** A line of a file. */
export interface Line {
  file: string;
  line: number;
  /** Only a template's line is quoted: one of a values file may hold a secret beside the value that is meant. */
  code?: string;
}

export interface ShownField {
  /** Undefined if the object lacks the field. */
  value: Json | undefined;
  /** Then no other value that the field had, or should have, may be shown either. */
  isSecret: boolean;
}

export function shownField(manifest: Manifest, path: FieldPath, masker: Masker): ShownField {
  const object = manifest.value;
  const node = nodeAt(manifest, ...path);
  const isInSecret = isInSecretData(
    new Set(isMeantAsSecret(object) ? [object] : embeddedSecrets(object)),
    object,
    path,
  );
  if (!node) return { value: undefined, isSecret: isInSecret || masker.namesWriteOnly(nameAt(object, path)) };
  const masked = node.value === null ? null : (valueAt(maskedContent(object, masker), path) ?? HIDDEN);
  // The masker does not look for a very short secret in text.
  const value = masker.holds(node) && isEqual(masked, node.value) ? HIDDEN : masked;
  return { value, isSecret: isInSecret || !isEqual(value, node.value) };
}

/** A field's key, and the key or the variable above it. */
function nameAt(object: Json, path: FieldPath): string {
  return [...path.slice(-2), textAt(valueAt(object, path.slice(0, -1)), 'name')].join(' ');
}

export function lineAt(span: Span, masker: Masker): Line {
  const { file, line, excerpt } = masker.findings([errorAt(locationOf(span), 'invalid-value', '')])[0]!;
  return { file, line, ...(excerpt && /\.hbs$/i.test(file) && { code: excerpt.text.trim() }) };
}
