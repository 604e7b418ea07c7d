// Upstream: ValidateVolumeMounts and ValidateVolumeDevices.
import { flatMap } from '../../../util/group.ts';
import { didYouMean } from '../../../util/suggest.ts';
import { atMostOne, oneOf, noDuplicates, since, unique } from '../checks.ts';
import type { Field } from '../field.ts';
import { fields, on, rule, type Violations, type Rule } from '../rule.ts';
import { containersOf, localDescendingPath, inContainers, noBacksteps } from './parts.ts';

export const MOUNT_RULES: Rule[] = [
  rule('mount-without-volume', [
    on('core.v1.PodSpec', (pod) => {
      const attachments = flatMap(containersOf(pod), mountsAndDevicesOf);
      if (attachments.length === 0) return false;
      const volumes = new Set(namesOf([...pod.at('volumes').items, ...claimTemplatesOf(pod)]));
      const candidates = [...volumes].slice(0, 100);
      return attachments
        .map((it) => it.at('name'))
        .filter(({ text }) => !volumes.has(text))
        .map((name) =>
          name.problem(
            `the pod has no volume named ${name.text}`,
            didYouMean(name.text, candidates) ?? 'add it to volumes',
          ),
        );
    }),
  ]),
  rule('mount-path', [
    on('core.v1.Container', (container) =>
      noDuplicates(
        mountsAndDevicesOf(container).map((it) => it.at(it.name === 'volumeMounts' ? 'mountPath' : 'devicePath')),
      ),
    ),
    on('core.v1.VolumeMount', atMostOne('subPath', 'subPathExpr')),
    on(fields('core.v1.VolumeMount', ['subPath', 'subPathExpr']), localDescendingPath),
  ]),
  rule('mount-options', [
    on(
      'core.v1.Container volumeMounts',
      (mounts) =>
        mounts.parent!.at('securityContext', 'privileged').value !== true &&
        mounts.items
          .map((mount) => mount.at('mountPropagation'))
          .map(
            (it) =>
              it.text === 'Bidirectional' &&
              it.problem('only a privileged container can have a Bidirectional mount', 'use HostToContainer'),
          ),
    ),
    on('core.v1.VolumeMount recursiveReadOnly', since(31, oneOf('Disabled', 'IfPossible', 'Enabled'))),
    on('core.v1.VolumeMount', since(31, recursiveReadOnly)),
  ]),
  rule('volume-device', [
    on('core.v1.VolumeDevice devicePath', noBacksteps),
    on('core.v1.Container volumeDevices', (devices) => {
      const mounted = new Set(namesOf(devices.parent!.at('volumeMounts').items));
      return [unique('name')(devices), forbidNames(devices.items, mounted, 'is both a mount and a device')];
    }),
    on('core.v1.PodSpec', (pod) => {
      const devices = flatMap(inContainers(pod, 'volumeDevices'), (list) => list.items);
      if (devices.length === 0) return false;
      const others = new Set(
        namesOf(
          pod.at('volumes').items.filter((it) => !it.at('persistentVolumeClaim').isSet && !it.at('ephemeral').isSet),
        ),
      );
      for (const name of namesOf(claimTemplatesOf(pod))) others.delete(name);
      return forbidNames(devices, others, 'is not a claim, so it cannot be a block device');
    }),
  ]),
];

function mountsAndDevicesOf(container: Field): Field[] {
  const { items } = container.at('volumeMounts');
  return container.has('volumeDevices') ? [...items, ...container.at('volumeDevices').items] : items;
}

/** A StatefulSet adds a volume for each of its claim templates. */
function claimTemplatesOf(pod: Field): Field[] {
  return pod.parent?.parent?.at('volumeClaimTemplates').items.map((claim) => claim.at('metadata')) ?? [];
}

function namesOf(fields: Field[]): string[] {
  return fields.map((field) => field.at('name').text);
}

function forbidNames(devices: Field[], refused: Set<string>, why: string): Violations {
  return devices
    .map((device) => device.at('name'))
    .map((name) => refused.has(name.text) && name.problem(`the volume ${name.text} ${why}`));
}

function recursiveReadOnly(mount: Field): Violations {
  const mode = mount.at('recursiveReadOnly');
  if (mode.text !== 'Enabled' && mode.text !== 'IfPossible') return false;
  if (mount.at('readOnly').value !== true) return mode.problem('recursiveReadOnly needs readOnly: true');
  return (
    !['', 'None'].includes(mount.at('mountPropagation').text) &&
    mode.problem('recursiveReadOnly needs mountPropagation: None')
  );
}
