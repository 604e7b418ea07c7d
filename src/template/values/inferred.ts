// The schema that a template's values.yaml implies.
import { schemaError } from '../../app/findings.ts';
import { mergeOver } from '../../app/merge.ts';
import type { Finding } from '../../findings/finding.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { allSchemas } from '../../schema/walk.ts';
import { JWK_MEMBERS } from '../../secrets/private-keys.ts';
import { groupBy } from '../../util/group.ts';
import { isObject } from '../../util/json.ts';
import { entriesOf, itemsOf, writtenText, type Entry, type Sourced, type Span } from '../../yaml/sourced.ts';
import type { SchemaLinker } from './linker.ts';

const REFERENCES = ['$file', '$yaml', '$live'];

/**
 * Adds the defaults, types and descriptions of a values.yaml to a linked schema, whose own statements win but for defaults.
 * Schemas are copied, since references share them, and `written` follows.
 */
export function withValuesFile(root: Schema, values: Sourced, written: SchemaLinker['written']): Schema {
  const replaced = new Set<Schema>();

  /** `samples` are a default alone, or all that the items of a default list hold in one place. */
  function infer(stated: Schema | undefined, samples: readonly Entry[], isDefault: boolean): Schema {
    const schema: Schema = { ...stated };
    const keywords = new Map(stated && written.get(stated));
    written.set(schema, keywords);
    if (stated) replaced.add(stated);
    const nodes = samples.map(({ node }) => node);

    const description = samples.map(({ key }) => (key === values ? heading(values) : commentAbove(key))).find(Boolean);
    if (description) schema.description ??= description;
    // The linker records no keywords for the schema `true`.
    const takesAnything = stated !== undefined && !written.has(stated);
    if (isDefault) {
      const [{ key, node }] = samples as [Entry];
      keywords.set('default', { key, node: mergeOver(keywords.get('default')?.node, node) });
      // A map's defaults are shown at its keys.
      schema.default = isObject(node.value) && !takesAnything ? {} : node.value;
    }
    if (takesAnything || schema.anyOf || schema.oneOf || nodes.some(({ value }) => value === null)) return schema;
    const hasShape = schema.properties ?? schema.patternProperties ?? schema.additionalProperties ?? schema.items;
    if (hasShape === undefined && nodes.every((node) => node !== values && isEmpty(node))) return schema;
    if (!schema.enum && schema.const === undefined && !schema.allOf) schema.type ??= typesOf(nodes);

    const items = nodes.flatMap(itemsOf).map((node) => ({ key: node, node }));
    if (items.length > 0 && !schema.items) schema.items = infer(undefined, items, false);
    const entries = nodes.flatMap((node) => [...entriesOf(node)]);
    if (entries.length === 0) return schema;
    const isJwk = entries.some(([name]) => name === 'kty');
    const inferred = Array.from(
      groupBy(entries, ([name]) => name),
      ([name, group]): [string, Schema] => {
        const children = group.map(([, entry]) => entry);
        const child = infer(childSchema(stated, name), children, isDefault);
        if (isJwk && JWK_MEMBERS.includes(name)) child.writeOnly = true;
        return [name, child];
      },
    );
    const others = Object.entries(schema.properties ?? {}).filter(([name]) => !entries.some(([it]) => it === name));
    schema.properties = Object.fromEntries([...inferred, ...others]);
    if (!schema['x-kubernetes-preserve-unknown-fields']) schema.additionalProperties ??= false;
    return schema;
  }

  const result = infer(root, [{ key: values, node: values }], true);
  for (const schema of allSchemas(result)) replaced.delete(schema);
  for (const schema of replaced) written.delete(schema);
  return result;
}

/** References belong to app files. Here one would pass for a map with a strange key. */
export function referencesIn(node: Sourced): Finding[] {
  const hint = 'write the value here, or give the reference in the app file';
  return [
    ...itemsOf(node).flatMap(referencesIn),
    ...[...entriesOf(node)].flatMap(([name, { key, node: child }]) =>
      REFERENCES.includes(name) ? schemaError(key, `a default cannot be a ${name}`, hint) : referencesIn(child),
    ),
  ];
}

function isEmpty({ value }: Sourced): boolean {
  return Array.isArray(value) ? value.length === 0 : isObject(value) && Object.keys(value).length === 0;
}

function typesOf(nodes: readonly Sourced[]): string | string[] {
  const types = new Set(nodes.map(typeOf));
  if (types.has('number')) types.delete('integer');
  return types.size === 1 ? [...types][0]! : [...types];
}

function typeOf(node: Sourced): string {
  const { value } = node;
  if (typeof value === 'bigint') return 'integer';
  if (typeof value === 'number')
    return Number.isInteger(value) && !writtenText(node).includes('.') ? 'integer' : 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** Only comments at the key's own indentation count: a deeper one is an example for the key before. */
function commentAbove({ source: { text }, start }: Span): string {
  let lineStart = text.lastIndexOf('\n', start - 1) + 1;
  const indent = text.slice(lineStart, start);
  const lines: string[] = [];
  while (lineStart > 1 && indent.trim() === '') {
    const above = text.lastIndexOf('\n', lineStart - 2) + 1;
    if (!text.startsWith(`${indent}#`, above)) break;
    lines.unshift(text.slice(above, lineStart));
    lineStart = above;
  }
  return prose(lines);
}

/** The comment that opens the file, if a blank line parts it from the first key. */
function heading({ source: { text } }: Span): string {
  const opening = text.replace(/^--- *\n/m, '').trimStart();
  return prose(/^(?:#.*\n)+(?=\s*\n)/.exec(opening)?.[0].split('\n') ?? []);
}

/** As for helm-docs, a description may start at `# --`, and lines such as `# @default` are no part of it. */
function prose(comments: readonly string[]): string {
  const lines = comments.map((line) => line.replace(/^\s*#+/, '').trim());
  const start = lines.findLastIndex((line) => line.startsWith('-- '));
  return lines
    .slice(Math.max(0, start))
    .filter((line) => !/^(@|yaml-language-server:)/.test(line))
    .join(' ')
    .replace(/^-- /, '')
    .trim();
}
