import { posix } from 'node:path';
import { capacity, exceeds, MIB, MORE_HEAP } from '../files/capacity.ts';
import type { Place } from '../files/repository.ts';
import type { SourceText } from '../files/source-text.ts';
import { InputError, MAX_FINDINGS, type Finding, warningAt } from '../findings/finding.ts';
import { hasLostValues } from '../kube/resemblance.ts';
import { dataSlips } from '../kube/slips.ts';
import { formatPath, parsePath, type FieldPath } from '../util/field-path.ts';
import { NODE_SIZE } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';
import { mergeConflicts } from '../yaml/parse.ts';
import { readConfig } from '../yaml/read.ts';
import { MAX_DEPTH } from '../yaml/limits.ts';
import { locationOf, entriesOf, mapChildren, nodeAt, sourced, type Sourced } from '../yaml/sourced.ts';
import { findingsIn, invalidAt } from './findings.ts';

const ENVIRONMENT_VARIABLE = '${env}';
const FORMS = ['$file', '$yaml'];
const MAX_CHAIN = 100;

export function isFileReference(node: Sourced): boolean {
  return FORMS.some((key) => node.entries?.has(key));
}

/** Whether a reference names another file in each environment. */
export function variesByEnvironment(reference: Sourced): boolean {
  return FORMS.some((form) => {
    const path = nodeAt(reference, form)?.value;
    return typeof path === 'string' && path.includes(ENVIRONMENT_VARIABLE);
  });
}

export interface BrokenReference {
  node: Sourced;
  path: FieldPath;
  findings: readonly Finding[];
}

/** Reads an app's configuration files, and follows the `$file` and `$yaml` references between them. */
export class References {
  readonly #folders = new Map<SourceText, Place>();
  readonly #documents = new Map<string, Sourced>();
  readonly #warnings: Finding[] = [];
  readonly #damaged = new Map<string | undefined, Map<Sourced, Finding[]>>();

  /** Those about the files that were read, and one for each reference that has led to a damaged file in this environment. */
  warningsIn(environment: string | undefined): Finding[] {
    return [...this.#warnings, ...[...(this.#damaged.get(environment)?.values() ?? [])].flat()];
  }

  /** Reads a YAML file, once. */
  read({ tree, path }: Place): Sourced {
    const name = tree.display(path);
    const document = this.#documents.get(name) ?? this.adopt(tree.read(path), { tree, path: posix.dirname(path) });
    this.#documents.set(name, document);
    return document;
  }

  /** Parses a file whose paths are relative to `folder`. */
  adopt(source: SourceText, folder: Place): Sourced {
    this.#folders.set(source, folder);
    return readConfig(source, this.#warnings);
  }

  /** Resolves a path, relative to the file in which it is written. */
  placeOf(node: Sourced, environment: string | undefined): Place {
    if (typeof node.value !== 'string') throw invalidAt(node, 'reference', 'a path must be a string');
    if (node.value.includes(ENVIRONMENT_VARIABLE) && environment === undefined) {
      throw invalidAt(
        node,
        'reference',
        `${ENVIRONMENT_VARIABLE} has no value here`,
        'it names the environment that is being rendered',
      );
    }
    const folder = this.#folders.get(node.source);
    if (!folder) throw invalidAt(node, 'reference', 'a path must be written in a YAML file of the app');
    return {
      tree: folder.tree,
      path: folder.tree.join(folder.path, node.value.split(ENVIRONMENT_VARIABLE).join(environment)),
    };
  }

  /** What `node` stands for, if it is a reference. The references below it stay. */
  follow(node: Sourced, environment: string | undefined, followed: Sourced[] = []): Sourced {
    const form = FORMS.find((key) => node.entries?.has(key));
    if (form === undefined) return refuseMisspelt(node);
    if (followed.includes(node)) throw invalidAt(node, 'reference', 'this reference leads back to itself');
    if (followed.push(node) > MAX_CHAIN)
      throw invalidAt(node, 'reference', `references are nested more than ${MAX_CHAIN} deep`);
    checkKeys(node, form === '$yaml' ? [form, 'field'] : [form]);
    const path = nodeAt(node, form)!;
    try {
      const place = this.placeOf(path, environment);
      const document = form === '$yaml' ? this.read(place) : undefined;
      const source = document?.source ?? place.tree.read(place.path);
      this.#warnOfDamage(source, path, environment);
      if (!document) return sourced(textOf(source), path);
      return this.follow(selectField(document, nodeAt(node, 'field')), environment, followed);
    } catch (error) {
      throw new InputError(findingsIn(error, path));
    }
  }

  #warnOfDamage({ name, text }: SourceText, path: Sourced, environment: string | undefined): void {
    const hint = 'restore its content, or write the value here';
    const warnings = hasLostValues(text)
      ? [warningAt(locationOf(path), 'reference', `${name} is empty`, hint)]
      : dataSlips(name, text);
    this.#damaged.set(environment, (this.#damaged.get(environment) ?? new Map()).set(path, warnings));
  }

  /** `root` with every reference in it replaced. Throws for all the broken ones at once, except those that `defer` accepts. */
  resolve(root: Sourced, environment: string | undefined, defer?: (broken: BrokenReference) => boolean): Sourced {
    const findings: Finding[] = [];
    let size = 0;
    let brokenCount = 0;
    const hasRoom = (): boolean => !exceeds('outputBytes', size) && brokenCount < MAX_FINDINGS;
    const visit = (node: Sourced, above: readonly Sourced[], path: FieldPath): Sourced => {
      if (!node.entries && !node.items) return node;
      try {
        const followed = [...above];
        if (path.length > MAX_DEPTH)
          throw invalidAt(node, 'reference', `references nest maps and lists more than ${MAX_DEPTH} deep`);
        const target = this.follow(node, environment, followed);
        if (target !== node) size += sizeOf(target);
        return mapChildren(target, (child, step) => {
          size += sizeOf(child);
          return (child.entries || child.items) && hasRoom() ? visit(child, followed, [...path, step]) : child;
        });
      } catch (error) {
        brokenCount++;
        const broken = { node, path, findings: findingsIn(error, node) };
        if (brokenCount === MAX_FINDINGS || !defer?.(broken)) findings.push(...broken.findings);
        return node;
      }
    };
    const resolved = visit(root, [], []);
    if (findings.length > 0) throw new InputError(findings);
    if (!hasRoom()) {
      const message = `with its references, this is larger than ${capacity('outputBytes') / MIB} MiB`;
      throw invalidAt(root, 'reference', message, `refer to large files less often, ${MORE_HEAP}`);
    }
    return resolved;
  }
}

function sizeOf({ value }: Sourced): number {
  return NODE_SIZE + (typeof value === 'string' ? value.length : 0);
}

function textOf(source: SourceText): string {
  const [conflict] = mergeConflicts(source.text);
  if (conflict) throw invalidAt({ source, ...conflict }, 'reference', conflict.message, conflict.hint);
  return source.text;
}

/** Where any map is allowed, `{$yml: a}` would pass for data. Longer keys, such as `$filter`, are data. */
function refuseMisspelt(node: Sourced): Sourced {
  node.entries?.forEach(({ key }, name) => {
    const hint =
      name[0] === '$' && /^\$\w{3,4}$/.test(name) && name !== '$live' && didYouMean(name, [...FORMS, '$live']);
    if (hint) throw invalidAt(key, 'reference', `there is no reference ${name}`, hint);
  });
  return node;
}

function checkKeys(reference: Sourced, allowed: readonly string[]): void {
  for (const [name, { key }] of entriesOf(reference)) {
    if (allowed.includes(name)) continue;
    const hint = didYouMean(name, allowed) ?? `it takes only ${allowed.join(' and ')}`;
    throw invalidAt(key, 'unknown-field', `unknown key ${name} in a ${allowed[0]} reference`, hint);
  }
}

function selectField(document: Sourced, field: Sourced | undefined): Sourced {
  if (!field) return document;
  const path = typeof field.value === 'string' ? parsePath(field.value) : undefined;
  if (!path) throw invalidAt(field, 'reference', 'field must be a path such as hosts.upload or zones[0].name');
  return path.reduce((node, step, index) => {
    const child = nodeAt(node, step);
    if (child) return child;
    const message = `${document.source.name} has no field ${formatPath(path.slice(0, index + 1))}`;
    throw invalidAt(field, 'reference', message, didYouMean(String(step), entriesOf(node).keys()));
  }, document);
}
