import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';
import { writeYamlStream } from '../yaml/write.ts';

/**
 * Argo CD turns YAML into JSON, which leaves these characters unescaped, and then parses that as YAML:
 * U+0085 becomes a space and the others are refused. Only text that is JSON already keeps its escapes.
 */
const LOST_BY_ARGO_CD = /[\x7f-\x9f\ufffe\uffff]/;

/** Objects for kubectl or Argo CD: YAML documents, or one JSON `List` in the rare case that those would be misread. */
export function writeManifests(objects: JsonObject[]): string {
  const yaml = writeYamlStream(objects);
  if (!yaml.includes('\\u') || !needsJson(objects)) return yaml;
  return `${writeJson({ apiVersion: 'v1', kind: 'List', items: objects }, 2)}\n`;
}

function needsJson(value: Json): boolean {
  if (typeof value === 'string') return LOST_BY_ARGO_CD.test(value);
  if (Array.isArray(value)) return value.some(needsJson);
  return isObject(value) && Object.entries(value).some(needsJson);
}
