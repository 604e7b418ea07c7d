// Helpers that the rules of a pod share.
import type { Field } from '../field.ts';
import type { Check } from '../rule.ts';

/** Init containers first, as they run. Ephemeral ones cannot be in a manifest. */
export function containersOf(pod: Field): Field[] {
  const { items } = pod.at('containers');
  return pod.has('initContainers') ? [...pod.at('initContainers').items, ...items] : items;
}

/** One field of each container that sets it. */
export function inContainers(pod: Field, key: string): Field[] {
  return containersOf(pod)
    .filter((container) => container.has(key))
    .map((container) => container.at(key));
}

export function podOf(container: Field): Field {
  return container.parent!.parent!;
}

export function isSidecar(container: Field): boolean {
  return container.at('restartPolicy').text === 'Always';
}

/** For a rule that holds for a Pod, but not for a template of one. */
export function inPodsOnly(check: Check): Check {
  return (field) => field.context.object.kind === 'Pod' && check(field);
}

export const noBacksteps: Check = (path) =>
  path.text.split('/').includes('..') && path.problem(`${path.name} cannot have ".." in it`);

/** A path that stays below the folder that it starts from. */
export const localDescendingPath: Check = (path) =>
  path.text.startsWith('/')
    ? path.problem(`${path.name} must be relative`, 'remove the leading "/"')
    : noBacksteps(path);
