// Power that an object has after a change, and did not have before.
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { podPathOf } from '../../kube/workload.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../../util/field-path.ts';
import { groupBy } from '../../util/group.ts';
import type { JsonObject } from '../../util/json.ts';
import type { RiskDetail } from '../change.ts';
import { newEntryPoints } from './privilege-network.ts';
import { newRights, type FindLive } from './privilege-rbac.ts';

interface HostAccess {
  /** The container that has it; empty for the pod as a whole. */
  container: string;
  what: string;
}

const PRIVILEGED = 'is privileged';
const CAPABLE = 'has the capability';
const HOST_NAMESPACES = { hostNetwork: 'network', hostPID: 'processes', hostIPC: 'IPC namespace' };
/** The capabilities that give power over the node. */
const HOST_CAPABILITY = /^(CAP_)?(ALL|SYS_ADMIN|SYS_MODULE|SYS_RAWIO|SYS_BOOT|DAC_READ_SEARCH|BPF)$/i;

/** `before` is undefined for a new object. */
export function newPrivileges(before: KubeObject | undefined, after: KubeObject, findLive: FindLive): RiskDetail[] {
  const entryPoints = newEntryPoints(before, after);
  const messages = [
    ...(groupKindOf(after).endsWith('.rbac.authorization.k8s.io') ? newRights(before, after, findLive) : []),
    ...newHostAccess(before, after),
    ...(entryPoints.length > 0 ? [`it opens ${entryPoints.join(', ')}`] : []),
  ];
  return messages.map((message) => ({ risk: 'privilege', message, blocks: false }));
}

/** Access is new only if more containers have it, so a container that is renamed gains none. */
function newHostAccess(before: KubeObject | undefined, after: KubeObject): string[] {
  const old = groupBy(before ? hostAccessOf(before) : [], ({ what }) => what);
  const wasPrivileged = new Set(old.get(PRIVILEGED)?.map(({ container }) => container));
  const gained = [...groupBy(hostAccessOf(after), ({ what }) => what)].flatMap(([what, holders]) => {
    const earlier = old.get(what)?.map(({ container }) => container) ?? [];
    return holders.length > earlier.length ? holders.filter(({ container }) => !earlier.includes(container)) : [];
  });
  // A privileged container had every capability.
  const beyond = gained.filter(({ container, what }) => !(wasPrivileged.has(container) && what.startsWith(CAPABLE)));
  return [...groupBy(beyond, ({ container }) => container)].map(
    ([container, all]) =>
      `${container ? `the container ${container}` : 'the pod'} ${[...new Set(all.map(({ what }) => what))].join(', ')}`,
  );
}

function hostAccessOf(object: KubeObject): HostAccess[] {
  const path = podPathOf(object);
  if (!path) return [];
  const pod = valueAt(object, [...path, 'spec']);
  const ofPod = [
    ...Object.entries(HOST_NAMESPACES).flatMap(([field, what]) =>
      valueAt(pod, [field]) === true ? `shares the node's ${what}` : [],
    ),
    ...mapsAt(pod, 'volumes')
      .map((volume) => textAt(volume, 'hostPath', 'path'))
      .flatMap((hostPath) => (hostPath ? `mounts the node's ${hostPath.replace(/(?<=.)\/$/, '')}` : [])),
    ...(valueAt(pod, ['securityContext', 'windowsOptions', 'hostProcess']) === true ? ['runs as a host process'] : []),
  ];
  const containers = ['containers', 'initContainers'].flatMap((list) => mapsAt(pod, list));
  // On the node's network every port is a host port, and the server fills that in.
  const hasOwnNetwork = valueAt(pod, ['hostNetwork']) !== true;
  return [
    ...ofPod.map((what) => ({ container: '', what })),
    ...containers.flatMap((it) =>
      [...powersOf(it), ...(hasOwnNetwork ? hostPortsOf(it) : [])].map((what) => ({
        container: textAt(it, 'name'),
        what,
      })),
    ),
  ];
}

function powersOf({ securityContext }: JsonObject): string[] {
  if (valueAt(securityContext, ['privileged']) === true) return [PRIVILEGED];
  if (valueAt(securityContext, ['windowsOptions', 'hostProcess']) === true) return ['runs as a host process'];
  return textsAt(securityContext, 'capabilities', 'add')
    .filter((it) => HOST_CAPABILITY.test(it))
    .map((it) => `${CAPABLE} ${it}`);
}

function hostPortsOf(container: JsonObject): string[] {
  return mapsAt(container, 'ports').flatMap(({ hostPort }) =>
    typeof hostPort === 'number' && hostPort > 0 ? `listens on the node's port ${hostPort}` : [],
  );
}
