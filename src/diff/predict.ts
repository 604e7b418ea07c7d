import { LAST_APPLIED } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { normalForm } from '../schema/normal/normal-form.ts';
import type { KindSchema } from '../schema/schema.ts';
import { isObject, put, type JsonObject } from '../util/json.ts';
import { carryOver, regenerate, restoreControllersMarks } from './carry-over.ts';
import { applyClientSide } from './client-side.ts';
import { applyServerSide, mergeMap } from './server-side.ts';
import { withTracking } from './tracking.ts';

/** An object before and after a sync, both in normal form. Whatever judges an update starts from this pair. */
export interface Prediction {
  before: KubeObject;
  after: KubeObject;
}

/** Set by the server, whatever a manifest says. */
const SERVER_METADATA = [
  'creationTimestamp',
  'deletionGracePeriodSeconds',
  'deletionTimestamp',
  'generation',
  'managedFields',
  'resourceVersion',
  'selfLink',
  'uid',
];
const SERVER_ANNOTATIONS = [LAST_APPLIED, 'deprecated.daemonset.template.generation'];

/** Predicts what the server stores when `desired` is applied over `live`, provided that it accepts the result. */
export function predict(
  desired: KubeObject,
  live: KubeObject,
  kind: KindSchema | undefined,
  serverSide: boolean,
): Prediction {
  const apply = serverSide ? applyServerSide : applyClientSide;
  return store(apply(withTracking(desired, live), live, kind) as KubeObject, live, kind);
}

/** Predicts what the server stores when `desired` takes the place of `live`, with nothing merged. */
export function predictReplace(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined): Prediction {
  const prediction = store(withTracking(desired, live), live, kind);
  restoreControllersMarks(prediction.after, prediction.before);
  return prediction;
}

/** Predicts what the server stores when `live` is deleted and `desired` created. */
export function predictRecreate(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined): Prediction {
  const prediction = predictReplace(desired, live, kind);
  regenerate(prediction.after, prediction.before);
  return prediction;
}

/** Predicts the first half of a switch to server-side apply, which owns nothing yet and so removes nothing. */
export function predictClientSideMigration(
  desired: KubeObject,
  live: KubeObject,
  kind: KindSchema | undefined,
): Prediction {
  return store(mergeMap(live, withTracking(desired, live), kind?.schema) as KubeObject, live, kind);
}

function store(updated: KubeObject, live: KubeObject, kind: KindSchema | undefined): Prediction {
  const before = normalForm(withoutServerFields({ ...live, apiVersion: updated.apiVersion }), kind);
  const after = normalForm(withoutServerFields(updated), kind);
  if (before.metadata.namespace === undefined) delete after.metadata.namespace;
  carryOver(after, before);
  return { before, after };
}

export function withoutServerFields({ status: _status, ...object }: KubeObject): KubeObject {
  const metadata = without(object.metadata, SERVER_METADATA);
  if (isObject(metadata.annotations)) metadata.annotations = without(metadata.annotations, SERVER_ANNOTATIONS);
  return { ...object, metadata };
}

function without(map: JsonObject, keys: readonly string[]): JsonObject {
  const rest: JsonObject = {};
  for (const key in map) if (!keys.includes(key)) put(rest, key, map[key]!);
  return rest;
}
