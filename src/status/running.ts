// Whether the pods run the rendered version. Health cannot tell, since the old version is healthy too.
import { isImageId, isSameImage } from '../kube/image.ts';
import type { KubeObject } from '../kube/object.ts';
import { podPathOf } from '../kube/workload.ts';
import { ignoredPointers, isCreateOnce, isPartial } from '../sync/ownership.ts';
import { mapsAt, textAt, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, own, type Json, type JsonObject } from '../util/json.ts';
import { countAt } from './health-status.ts';
import { containerStatusesOf } from './pod-health.ts';

/** A container that does not run its desired image. */
export interface StaleContainer {
  pod: string;
  container: string;
  desired: string;
  /** Null if the pod has no such container. */
  running: string | null;
}

export interface Rollout {
  /** How the live pod template differs from the rendered one, if no sync has brought that yet. */
  unsynced: string | undefined;
  stale: StaleContainer[];
}

/** Undefined for a kind without a pod template. */
export function compareRunning(
  desired: KubeObject,
  live: KubeObject,
  pods: readonly KubeObject[],
): Rollout | undefined {
  const path = podPathOf(desired);
  if (!path) return undefined;
  const [template, liveTemplate] = [valueAt(desired, path), valueAt(live, path)];
  const isManaged = (...field: FieldPath): boolean => !isIgnored(desired, [...path, ...field]);
  const liveImages = imagesOf(liveTemplate);
  const managedImages = imagesOf(template, isManaged);

  const image = [...managedImages].find(([name, it]) => !isSameImage(it, liveImages.get(name) ?? ''));
  const annotation = Object.entries(annotationsOf(template)).find(
    ([key, value]) => isManaged('metadata', 'annotations', key) && own(annotationsOf(liveTemplate), key) !== value,
  );
  const unsynced = image
    ? `container ${image[0]} is ${liveImages.get(image[0]) ?? 'absent'}, not ${image[1]}`
    : annotation && `the pod annotation ${annotation[0]} differs`;
  const images = new Map([...liveImages, ...managedImages]);
  return { unsynced, stale: pods.flatMap((pod) => staleContainers(pod, images)) };
}

/** Whether a workload has no container, or one without an image, as a misspelt field leaves it. */
export function lacksImage(desired: KubeObject): boolean {
  const path = podPathOf(desired);
  if (!path || isPartial(desired)) return false;
  const containers = (list: string): JsonObject[] => mapsAt(desired, ...path, 'spec', list);
  const all = [...containers('initContainers'), ...containers('containers')];
  return containers('containers').length === 0 || all.some(({ image }) => image === undefined);
}

/** Whether the live object has another replica count than the one that is rendered and not ignored. */
export function isScaledOtherwise(desired: KubeObject, live: KubeObject | undefined): boolean {
  const path = ['spec', 'replicas'];
  const wanted = valueAt(desired, path);
  if (!live || typeof wanted !== 'number' || !podPathOf(desired) || isIgnored(desired, path)) return false;
  return wanted !== valueAt(live, path);
}

function isIgnored(desired: KubeObject, field: FieldPath): boolean {
  const covers = (pointer: string): boolean => `${toPointer(field)}/`.startsWith(`${pointer}/`);
  return isCreateOnce(desired) || ignoredPointers(desired).some(covers);
}

/** The image of each container of a pod or pod template, by name. */
function imagesOf(pod: Json | undefined, include: (...field: FieldPath) => boolean = () => true): Map<string, string> {
  const images = new Map<string, string>();
  for (const list of ['initContainers', 'containers']) {
    for (const [index, container] of mapsAt(pod, 'spec', list).entries()) {
      const image = textAt(container, 'image').trim();
      if (image && include('spec', list, index, 'image')) images.set(textAt(container, 'name'), image);
    }
  }
  return images;
}

function annotationsOf(template: Json | undefined): JsonObject {
  const annotations = valueAt(template, ['metadata', 'annotations']);
  return isObject(annotations) ? annotations : {};
}

/** Only the named containers count, so a sidecar that a webhook injected does not. */
function staleContainers(pod: KubeObject, images: ReadonlyMap<string, string>): StaleContainer[] {
  const [stated, reported] = [imagesOf(pod), reportedImages(pod)];
  return [...images].flatMap(([container, desired]) => {
    const entry = { pod: pod.metadata.name!, container, desired };
    const image = stated.get(container);
    if (image === undefined || !isSameImage(desired, image)) return { ...entry, running: image ?? null };
    const running = reported.get(container);
    // A runtime may report an image that was pulled by its digest under a tag.
    if (running === undefined || (desired.includes('@') && !running.includes('@'))) return [];
    return isSameImage(desired, running) || isSameImage(image, running) ? [] : { ...entry, running };
  });
}

/**
 * The images in the pod's status, which outdated behind the spec of a pod that was edited. The kubelet may report any tag
 * of an image, so they are ignored if the pod's generation shows that it never changed.
 */
function reportedImages(pod: KubeObject): Map<string, string> {
  if (countAt(pod.metadata, 'generation') === 1 && countAt(pod.status, 'observedGeneration') === 1) return new Map();
  const named = containerStatusesOf(pod).map((it) => [textAt(it, 'name'), textAt(it, 'image')] as const);
  return new Map(named.filter(([, image]) => image !== '' && !isImageId(image)));
}
