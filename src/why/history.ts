// Follows a field of a rendered object back through its patches, to the template or file that first wrote it.
import type { Component } from '../app/app.ts';
import type { Manifest } from '../kube/object.ts';
import type { RenderTrace } from '../sources/trace.ts';
import type { FieldOrigin } from '../template/trace.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual } from '../util/json.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import { isSameSpan, itemsOf, nodeAt, type Sourced, type Span } from '../yaml/sourced.ts';

/** One time that a field was written. */
export interface FieldWrite {
  /** `app` is the app's namespace, or what an ownership annotation adds. */
  by: Component['type'] | 'patch' | 'app';
  at: Span;
  /** What the field held afterwards. */
  node: Sourced | undefined;
}

export interface FieldHistory {
  component: Component | undefined;
  /** From first to last. None if nothing ever wrote the field. */
  writes: FieldWrite[];
  /** The template's values that went into it. */
  values: FieldPath[];
  conditions: FieldOrigin['conditions'];
  /** The object before its patches. */
  original: Manifest;
  /** The last write, or else the nearest place to where the field would be. */
  at: Span;
}

/** An app must have been rendered with a trace. */
export function historyOf(rendered: RenderedApp, manifest: Manifest, field: FieldPath): FieldHistory {
  const { trace } = rendered;
  const index = rendered.manifests.indexOf(manifest);
  const component = rendered.origins?.[index];
  const writes: FieldWrite[] = [];
  let [object, path]: [Manifest, FieldPath | undefined] = [manifest, field];
  let step: { before: Manifest; patch?: Sourced } | undefined = component && { before: trace!.outputs[index]! };
  for (; step && path; step = trace!.patched.get(object)) {
    const earlierPath: FieldPath | undefined = pathBefore(object, step.before, path);
    const [node, earlier] = [nodeAt(object, ...path), earlierPath && nodeAt(step.before, ...earlierPath)];
    if (isRewritten(node, earlier)) {
      const at = node && !(earlier && isSameSpan(node, earlier)) ? node : (step.patch ?? earlier!);
      writes.unshift({ by: step.patch ? 'patch' : 'app', at, node });
    }
    [object, path] = [step.before, earlierPath];
  }

  const origin = path && firstOrigin(object, path, component, trace);
  if (origin?.isExact)
    writes.unshift({ by: component?.type ?? 'manifests', at: origin.at, node: nodeAt(object, ...path!) });
  return {
    component,
    writes,
    values: origin?.values ?? [],
    conditions: origin?.isExact ? origin.conditions : [],
    original: object,
    at: writes.at(-1)?.at ?? origin?.at ?? manifest,
  };
}

function firstOrigin(
  object: Manifest,
  path: FieldPath,
  component: Component | undefined,
  trace: RenderTrace | undefined,
): FieldOrigin {
  const traced = component && trace?.templates.get(component.name)?.trace.originOf(object, path);
  const node = nodeAt(object, ...path);
  return traced ?? { at: node ?? object, values: [], conditions: [], isExact: node !== undefined };
}

/** A patch that sets a scalar to what it was has still written it. */
function isRewritten(node: Sourced | undefined, earlier: Sourced | undefined): boolean {
  if (!node || !earlier) return node !== earlier;
  return !isEqual(node.value, earlier.value) || (typeof node.value !== 'object' && !isSameSpan(node, earlier));
}

/** Where a field was before a patch, which may have moved a list's items. Undefined inside an item that it added. */
function pathBefore(after: Sourced, before: Sourced, path: FieldPath): FieldPath | undefined {
  const earlier: (string | number)[] = [];
  for (const [depth, step] of path.entries()) {
    const [now, then] = [itemsOf(nodeAt(after, ...path.slice(0, depth))), itemsOf(nodeAt(before, ...earlier))];
    const position = typeof step === 'number' && now[step] ? positionBefore(step, now, then) : step;
    if (position === -1) return undefined;
    earlier.push(position);
  }
  return earlier;
}

function positionBefore(index: number, now: readonly Sourced[], then: readonly Sourced[]): number {
  const { value } = now[index]!;
  if (isEqual(value, then[index]?.value)) return index;
  const name = valueAt(value, ['name']);
  const same = then.findIndex((it) => isEqual(it.value, value));
  if (same >= 0) return same;
  if (name !== undefined) return then.findIndex((it) => valueAt(it.value, ['name']) === name);
  return now.length === then.length ? index : -1;
}
