// `absent: true` holds of anything that is misspelt, so what it names must be able to exist.
import { clusterContexts } from '../evaluation/context.ts';
import type { Skipped } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { typeNameOf } from '../schema/bundle.ts';
import { isOutdated, loadCatalog } from '../schema/catalog.ts';
import { childSchema, type Schema, type TypeName } from '../schema/schema.ts';
import { guessField } from '../schema/unknown-field.ts';
import type { Program } from '../template/ast.ts';
import type { FieldPath } from '../util/field-path.ts';
import { didYouMean } from '../util/suggest.ts';
import { kindOf, type ClusterContext } from '../validate/context.ts';
import { fieldIn, kindIn, objectMatcher } from '../why/address.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { locationOf, type Sourced } from '../yaml/sourced.ts';
import type { Expectation } from './cases.ts';
import { failureAt, type Failure } from './expect.ts';
import { unseenName } from './unseen-names.ts';

/** One case's output, and what it expects to be missing from it. */
export interface Output {
  rendered: RenderedApp;
  run: Run;
  absences: readonly Sourced<Expectation>[];
}

/** What the cases of one test file render, and the kinds that their templates write in a branch that none takes. */
export class Seen {
  readonly objects: KubeObject[] = [];
  readonly kinds = new Set<string>();
  readonly #programs = new Set<Program>();

  add(rendered: RenderedApp): void {
    for (const object of objectsOf(rendered)) {
      this.objects.push(object);
      for (const name of namesOf(object)) this.kinds.add(name);
    }
    for (const { template } of rendered.trace!.templates.values()) this.#addWritten(template.program);
  }

  #addWritten(program: Program): void {
    if (this.#programs.has(program)) return;
    this.#programs.add(program);
    for (const [first] of [...program.files, ...Array.from(program.partials.values(), ({ body }) => body)])
      for (const [, kind] of first?.source.text.matchAll(/\bkind: *["']?(\w+)/g) ?? []) this.kinds.add(kind!);
  }
}

/** Without `seen`, not all cases ran, so kinds and names are not judged. */
export function judgeAbsences(
  { rendered, run, absences }: Output,
  seen: Seen | undefined,
): { failures: Failure[]; skipped: Skipped[] } {
  const cluster = clusterContexts([rendered], run)([rendered]);
  const objects = objectsOf(rendered);
  const failures: Failure[] = [];
  const skipped: Skipped[] = [];
  for (const node of absences) {
    const { object, field } = node.value;
    const found = objects.find(objectMatcher(object)!);
    const unknown =
      field === undefined ? seen && unknownKind(node, seen, cluster) : found && unknownField(node, found, cluster);
    if (unknown) failures.push(unknown);
    const unseen = !unknown && seen && unseenName(node.value, objects, seen.objects);
    if (!unseen) continue;
    const message = run.masker.name(`no case renders ${unseen.name}, so it is always absent`);
    const { file, line } = locationOf(node);
    if (unseen.meant === undefined)
      skipped.push({ file, reason: `the name on line ${line} may be misspelt: ${message}` });
    else
      failures.push(
        failureAt(node, message, {
          hint: run.masker.name(`did you mean ${unseen.meant}? If not, add a case that renders it`),
        }),
      );
  }
  return { failures, skipped };
}

const namesOf = (type: TypeName): string[] => [type.kind, groupKindOf(type)];

// The newest version counts too, here and for fields: a case may show that an older cluster does not get one.
function unknownKind(node: Sourced<Expectation>, seen: Seen, { catalog }: ClusterContext): Failure | undefined {
  const kind = kindIn(node.value.object);
  const isAmong = (names: string[]): boolean => names.some((it) => it.toLowerCase() === kind.toLowerCase());
  if (isAmong([...seen.kinds])) return undefined;
  const builtIn = Object.keys({ ...catalog.bundle.kinds, ...loadCatalog().bundle.kinds }).map(typeNameOf);
  const known = [...builtIn, ...catalog.customKinds()].flatMap(namesOf);
  if (isAmong(known)) return undefined;
  return failureAt(node, `${kind} is not a known kind, and no case renders it, so it is always absent`, {
    hint: didYouMean(kind, [...seen.kinds, ...known]) ?? 'add a case that renders it, or give its CRD with --crds',
  });
}

function unknownField(node: Sourced<Expectation>, object: KubeObject, cluster: ClusterContext): Failure | undefined {
  const own = kindOf(object, cluster);
  if (!own || (!own.custom && isOutdated(cluster.catalog))) return undefined;
  const path = fieldIn(object, node.value.field!)!;
  const unknown = upToUnknownKey(own.schema, path);
  const newest = loadCatalog().find(object.apiVersion, object.kind);
  if (!unknown || (newest && !upToUnknownKey(newest.schema, path))) return undefined;
  return failureAt(node, `${object.kind} has no field ${node.value.field}, so it is always absent`, {
    hint: guessField(object, own.schema, unknown.slice(0, -1), String(unknown.at(-1)))?.hint,
  });
}

/** The path as far as its first key that the schema rules out. A `[name=web]` that found no item stands for any. */
function upToUnknownKey(root: Schema, path: FieldPath): FieldPath | undefined {
  const walked: (string | number)[] = [];
  let schema = root;
  for (const given of path) {
    const step = schema.items && String(given).includes('=') ? 0 : given;
    walked.push(step);
    const child = childSchema(schema, step);
    const isOpen = schema.additionalProperties || schema['x-kubernetes-preserve-unknown-fields'];
    if (!child) return (schema.properties ?? schema.items) && !isOpen ? walked : undefined;
    schema = child;
  }
  return undefined;
}
