import { SourceText } from '../../files/source-text.ts';
import { isError } from '../../findings/finding.ts';
import { slipsAmong } from '../../kube/slips.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { describeType, isObject, mapValues, type Json, type JsonObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { locationOf } from '../../yaml/sourced.ts';

/** The first document of a YAML or JSON text; null if there is none. `onSlip` is told of what Argo CD loses in reading it. */
export function parseData(text: string, name: string, onSlip?: (slip: string, line: number) => void): Json {
  const { documents, findings } = readYaml(new SourceText(name, text), 'kubectl');
  const error = findings.find(isError);
  if (error) throw new NoAnswerError(`line ${error.line} of ${name}: ${error.message}`);
  for (const { message, line } of slipsAmong(findings)) onSlip?.(message, line);
  const second = documents.slice(1).find(({ value }) => value !== null);
  if (second) onSlip?.('a second document starts, and Argo CD reads only the first', locationOf(second).line);
  return documents[0]?.value ?? null;
}

/** A copy, as Go decodes it: every number is a float. */
export function decoded<T extends Json>(value: T): T;
export function decoded(value: Json): Json {
  if (Array.isArray(value)) return value.map(decoded);
  if (isObject(value)) return mapValues(value, decoded);
  return typeof value === 'bigint' ? Number(value) : value;
}

export function optionalMap(value: Json | undefined, name: string): JsonObject {
  if (isObject(value)) return value;
  return absent(value, name, 'a map') ?? {};
}

export function optionalList(value: Json | undefined, name: string): Json[] {
  if (Array.isArray(value)) return value;
  return absent(value, name, 'a list') ?? [];
}

export function optionalMaps(value: Json | undefined, name: string): JsonObject[] {
  return optionalList(value, name).map((item, index) => optionalMap(item, `${name}[${index}]`));
}

export function optionalString(value: Json | undefined, name: string): string {
  if (typeof value === 'string') return value;
  return absent(value, name, 'a string') ?? '';
}

function absent(value: Json | undefined, name: string, wanted: string): null | undefined {
  if (value === undefined || value === null) return value;
  throw new NoAnswerError(`${name} must be ${wanted}, not ${describeType(value)}`);
}
