import { schemaError } from '../../app/findings.ts';
import type { Finding } from '../../findings/finding.ts';
import { formatNamed, formatNames } from '../../schema/formats.ts';
import type { Schema } from '../../schema/schema.ts';
import { ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS } from '../../schema/walk.ts';
import { fromPointer } from '../../util/field-path.ts';
import { describeType, isObject, type Json } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import {
  entriesOf,
  itemsOf,
  nodeAt,
  sourced,
  sourcedList,
  sourcedMap,
  type Entry,
  type Sourced,
  type Span,
} from '../../yaml/sourced.ts';
import { KEYWORDS, RULE_KEYS, TYPES, type KeywordTypes } from './keywords.ts';

type Keywords = Map<string, Entry>;

/** A schema that defines a value allows only the keys that it names. One that only adds constraints allows any. */
type Role = 'defines' | 'constrains';

const NOTES = new Set(['$schema', '$id', '$comment', 'title', 'description', 'default', 'example', 'examples']);
const NUMBER_FORMATS = ['int32', 'int64', 'float', 'double'];

/** Turns a values schema as written into a `Schema`: references linked, objects closed, every keyword checked. */
export class SchemaLinker {
  readonly findings: Finding[] = [];
  /** Where each schema's keywords were written. */
  readonly written = new Map<Schema, ReadonlyMap<string, Entry>>();
  readonly #document: Sourced;
  readonly #linked = { defines: new Map<Json, Schema>(), constrains: new Map<Json, Schema>() };
  readonly #keywords = new Map<Json, Keywords | 'pending'>();

  constructor(document: Sourced) {
    this.#document = document;
  }

  link(node: Sourced, role: Role = 'defines'): Schema {
    if (typeof node.value === 'boolean') return node.value ? {} : { not: {} };
    if (!isObject(node.value)) {
      const hint = TYPES.includes(node.value as string) ? `write {type: ${node.value as string}}` : undefined;
      this.#report(node, `a schema must be a map, not ${describeType(node.value)}`, hint);
      return {};
    }
    const known = this.#linked[role].get(node.value);
    if (known) return known;
    const schema: Schema = {};
    this.#linked[role].set(node.value, schema);
    const keywords = this.#keywordsOf(node);
    this.written.set(schema, keywords);
    for (const [keyword, { node: argument }] of keywords) {
      if (keyword === '$defs' || keyword === 'definitions') {
        for (const definition of entriesOf(argument).values()) this.link(definition.node);
      } else {
        const linked = this.#linkArgument(keyword, argument, roleBelow(keyword, keywords, role));
        Object.assign(schema, { [keyword === 'dependentRequired' ? 'dependencies' : keyword]: linked });
      }
    }
    if (schema['x-kubernetes-int-or-string']) schema.type ??= ['integer', 'string'];
    if (role === 'defines' && schema.properties && !schema['x-kubernetes-preserve-unknown-fields']) {
      schema.additionalProperties ??= false;
    }
    return schema;
  }

  #linkArgument(keyword: string, argument: Sourced, role: Role): unknown {
    if (keyword === 'additionalProperties' && typeof argument.value === 'boolean') return argument.value;
    if (ONE_SCHEMA.some((it) => it === keyword)) return this.link(argument, role);
    if (SCHEMA_LISTS.some((it) => it === keyword)) return itemsOf(argument).map((item) => this.link(item, role));
    if (!SCHEMA_MAPS.some((it) => it === keyword)) return argument.value;
    return Object.fromEntries(Array.from(entriesOf(argument), ([key, { node }]) => [key, this.link(node, role)]));
  }

  /** A schema's valid keywords, with those that it takes from `$ref` and the properties that it takes from `allOf`. */
  #keywordsOf(node: Sourced): Keywords {
    const known = this.#keywords.get(node.value);
    if (known === 'pending') this.#report(node, 'this schema is defined as itself');
    if (known || !isObject(node.value)) return known instanceof Map ? known : new Map();
    this.#keywords.set(node.value, 'pending');
    const keywords = this.#validEntries(node, KEYWORDS);
    this.#checkWords(keywords);
    const reference = keywords.get('$ref')?.node;
    const target = reference && this.#resolve(reference);
    keywords.delete('$ref');
    if (target) inherit(keywords, this.#keywordsOf(target));
    for (const keyword of ['anyOf', 'oneOf', 'not', 'if', 'then', 'else']) {
      // Visit each branch now, to detect one that refers back to this schema for the same value.
      const argument = keywords.get(keyword)?.node;
      if (argument) for (const branch of argument.items ?? [argument]) this.#keywordsOf(branch);
    }
    const parts = itemsOf(keywords.get('allOf')?.node).map((part) => this.#keywordsOf(part));
    if (!keywords.has('additionalProperties')) {
      for (const part of parts) {
        addProperties(keywords, part.get('properties'));
        const others = part.get('additionalProperties');
        if (others) keywords.set('additionalProperties', others);
      }
    }
    this.#keywords.set(node.value, keywords);
    return keywords;
  }

  #validEntries(node: Sourced, allowed: KeywordTypes): Keywords {
    const valid: Keywords = new Map();
    for (const [keyword, entry] of entriesOf(node)) {
      const expected = allowed.get(keyword);
      const hint = expected ? undefined : didYouMean(keyword, allowed.keys());
      if (expected?.test(entry.node.value)) valid.set(keyword, entry);
      else if (expected) this.#report(entry.node, `${keyword} must be ${expected.description}`);
      else if (hint || !/^x-(?!kubernetes-)/.test(keyword)) this.#report(entry.key, `unknown keyword ${keyword}`, hint);
    }
    return valid;
  }

  #checkWords(keywords: Keywords): void {
    const types = keywords.get('type')?.node;
    for (const type of types ? (types.items ?? [types]) : []) {
      const name = type.value as string;
      if (!TYPES.includes(name))
        this.#report(type, `unknown type ${name}`, didYouMean(name, TYPES) ?? `the types are ${TYPES.join(', ')}`);
    }
    const format = keywords.get('format')?.node as Sourced<string> | undefined;
    if (format && !formatNamed(format.value) && !NUMBER_FORMATS.includes(format.value)) {
      this.#report(
        format,
        `unknown format ${format.value}`,
        didYouMean(format.value, formatNames()) ?? 'use a pattern',
      );
    }
    for (const rule of itemsOf(keywords.get('x-kubernetes-validations')?.node)) {
      this.#validEntries(rule, RULE_KEYS);
      if (!nodeAt(rule, 'rule')) this.#report(rule, 'a validation must be a map with a rule');
    }
  }

  #resolve(reference: Sourced): Sourced | undefined {
    const text = reference.value as string;
    if (!/^#(\/|$)/.test(text)) {
      this.#report(reference, `${text} is not in this file`, 'copy the schema under $defs and refer to #/$defs/NAME');
      return undefined;
    }
    const path = fromPointer(text.slice(1), this.#document.value);
    const target = nodeAt(this.#document, ...path);
    if (isObject(target?.value)) return target;
    const siblings = entriesOf(nodeAt(this.#document, ...path.slice(0, -1))).keys();
    this.#report(reference, `there is no schema at ${text}`, didYouMean(String(path.at(-1)), siblings));
    return undefined;
  }

  #report(span: Span, message: string, hint?: string): void {
    this.findings.push(schemaError(span, message, hint));
  }
}

function roleBelow(keyword: string, siblings: Keywords, role: Role): Role {
  if (['allOf', 'not', 'if', 'then', 'else', 'contains'].includes(keyword)) return 'constrains';
  const isDefinedBeside = ['properties', 'additionalProperties', 'items'].some((it) => siblings.has(it));
  return (keyword === 'anyOf' || keyword === 'oneOf') && isDefinedBeside ? 'constrains' : role;
}

/** Adds the keywords of a reference's target. Where both have one, a note is overridden, and both constraints apply. */
function inherit(keywords: Keywords, target: Keywords): void {
  const repeated: Keywords = new Map();
  for (const [keyword, entry] of target) {
    const own = keywords.get(keyword);
    if (!own) keywords.set(keyword, entry);
    else if (keyword === 'x-kubernetes-validations') append(keywords, keyword, entry.node);
    else if (!NOTES.has(keyword)) repeated.set(keyword, entry);
  }
  addProperties(keywords, target.get('properties'));
  const [first] = repeated.values();
  if (first) append(keywords, 'allOf', sourcedList([sourcedMap(repeated, first.key)], first.key));
}

function append(keywords: Keywords, keyword: string, list: Sourced): void {
  const { key, node } = keywords.get(keyword) ?? { key: list, node: sourced([], list) };
  keywords.set(keyword, { key, node: sourcedList([...itemsOf(node), ...itemsOf(list)], node) });
}

function addProperties(keywords: Keywords, more: Entry | undefined): void {
  if (!more) return;
  const { key, node } = keywords.get('properties') ?? more;
  keywords.set('properties', { key, node: sourcedMap(new Map([...entriesOf(more.node), ...entriesOf(node)]), node) });
}
